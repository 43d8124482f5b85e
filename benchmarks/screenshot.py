"""Check a sweep's page in Chromium, wide and narrow, and retake the docs' picture from it."""

import argparse
import sys
from pathlib import Path

from tests.browser import NO_CHROMIUM, chromium, column, find_chromium, hover, middle, on_map, opened, sort_by

PICTURE = Path(__file__).parent.parent / "docs" / "images" / "compare.png"


def check(page):
    scores = column(page, "test MAP")
    for descending in (True, False):
        sort_by(page, "test MAP")
        assert column(page, "test MAP") == sorted(scores, reverse=descending), "sorting is wrong"
    assert "fit seconds" in hover(page, middle(page, "#time .point"))
    assert "\n" in hover(page, on_map(page, 0)), "the map shows no text"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="of runs with labels and test scores")
    path = parser.parse_args().page
    if not find_chromium():
        sys.exit(NO_CHROMIUM)
    with chromium() as browser:
        for width in (1360, 390):
            with opened(browser, path, width) as page:
                page.screenshot(path=(whole := path.with_suffix(f".{width}.png")), full_page=True)
                check(page)
            print(f"{whole}: no errors or requests; sorting and hovering work")
        with opened(browser, path, scale=1.5) as page:
            box = page.locator("#map").bounding_box()
            clip = {"x": 0, "y": 0, "width": 1360, "height": box["y"] + box["height"] + 16}
            page.screenshot(path=PICTURE, full_page=True, clip=clip)
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
