"""Opening a comparison page in headless Chromium, for the tests and the benchmark."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NO_CHROMIUM = "There is no Chromium on PATH. Install it, as with: apt-get install chromium"


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu", "--disable-quic"])


@contextmanager
def opened(browser, path, width=1360, height=900, scale=1):
    """The page. Leaving the block fails if it has logged an error, opened a dialog or asked for anything."""
    url, problems = path.resolve().as_uri(), []
    size = {"width": width, "height": height}
    with browser.new_context(viewport=size, device_scale_factor=scale, offline=True) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url != url and problems.append(request.url))
        page.goto(url)
        yield page
    assert not problems, problems


def column(page, title):
    """The first line of each cell under a heading of the leaderboard."""
    index = page.locator("#leaderboard thead th").all_text_contents().index(title)
    cells = page.locator(f"#leaderboard tbody tr > :nth-child({index + 1})").all_inner_texts()
    return [cell.splitlines()[0] for cell in cells]


def sort_by(page, title):
    page.locator("#leaderboard thead").get_by_role("button", name=title).first.click()


def hover(page, points):
    """The tooltip's text, with the mouse on the first of some points of a plot."""
    page.mouse.move(0, 0)
    page.locator("#tooltip").wait_for(state="hidden")
    point = page.locator(points).first
    point.evaluate("point => point.scrollIntoView({block: 'center'})")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.locator("#tooltip").wait_for()
    return page.locator("#tooltip").inner_text()
