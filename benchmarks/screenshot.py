"""Check a comparison or a themes page in Chromium, wide and narrow, and retake the docs' picture from it."""

import argparse
import sys
from pathlib import Path

from tests.browser import NO_CHROMIUM, chromium, column, find_chromium, hover, middle, on_map, opened, sort_by

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def check_themes(page):
    page.click("#broad-0")
    row = page.evaluate("broad[0].typical[0]")
    assert "\n" in hover(page, on_map(page, row, "map")), "the map shows no text"
    page.get_by_role("button", name="Show all").click()
    page.mouse.click(*on_map(page, row, "map"))
    page.mouse.move(0, 0)
    assert page.inner_text("#reader .text")


def check_comparison(page):
    scores = column(page, "test MAP")
    for descending in (True, False):
        sort_by(page, "test MAP")
        assert column(page, "test MAP") == sorted(scores, reverse=descending), "sorting is wrong"
    assert "fit seconds" in hover(page, middle(page, "#time .point"))
    assert "\n" in hover(page, on_map(page, 0)), "the map shows no text"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="of themes, or of runs with labels and test scores")
    path = parser.parse_args().page
    if not find_chromium():
        sys.exit(NO_CHROMIUM)
    name = "themes" if "<title>docvecs themes" in path.read_text("utf-8")[:1000] else "compare"
    with chromium() as browser:
        for width in (1360, 390):
            with opened(browser, path, width) as page:
                (check_themes if name == "themes" else check_comparison)(page)
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"
                page.screenshot(path=(whole := path.with_suffix(f".{width}.png")), full_page=True)
            print(f"{whole}: no errors or requests, and it answers the mouse")
        with opened(browser, path, scale=1.5) as page:
            if name == "themes":
                check_themes(page)  # which leaves a document open
            box = page.locator("#map").bounding_box()
            clip = {"x": 0, "y": 0, "width": 1360, "height": box["y"] + page.evaluate("scrollY") + box["height"] + 8}
            page.screenshot(path=IMAGES / f"{name}.png", full_page=True, clip=clip)
    print(f"Wrote {IMAGES / name}.png")


if __name__ == "__main__":
    main()
