"""Opening the pages in headless Chromium, for the tests and the benchmark."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

NO_CHROMIUM = "There is no Chromium on PATH. Install it, as with: apt-get install chromium"
MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)><b>&amp; %{x} $x$<!--"


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(NO_CHROMIUM)
    with chromium() as launched:
        yield launched


@contextmanager
def opened(browser, path, width=1360, height=900, scale=1, touch=False):
    """The page. Leaving the block fails if it has logged an error, opened a dialog or asked for anything."""
    url, problems = path.resolve().as_uri(), []
    size, phone = {"width": width, "height": height}, {"has_touch": touch, "is_mobile": touch}
    with browser.new_context(viewport=size, device_scale_factor=scale, offline=True, **phone) as context:
        page = context.new_page()
        page.set_default_timeout(20_000)
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: not request.url.startswith((url, "blob:")) and problems.append(request.url))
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


def painted(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def box_of(page, selector):
    """Of the first match, once it is in view."""
    found = page.locator(selector).first
    found.evaluate("found => found.scrollIntoView({block: 'center'})")
    painted(page)
    return found.bounding_box()


def middle(page, selector):
    box = box_of(page, selector)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def on_map(page, index, point_map="panels[0].map"):
    """Where on the screen a map has drawn a document."""
    box = box_of(page, ".map canvas")
    left, top = page.evaluate(f"{point_map}.position({index})")
    return box["x"] + left, box["y"] + top


def hover(page, place):
    """The tooltip's text, with the mouse at this place."""
    page.mouse.move(0, 0)
    page.locator("#tooltip").wait_for(state="hidden")
    page.mouse.move(*place)
    page.locator("#tooltip").wait_for()
    return page.locator("#tooltip").inner_text()


def saved(page, button):
    """The name and the text of the file that a button saves."""
    with page.expect_download() as download:
        page.get_by_role("button", name=button, exact=True).first.click()
    return download.value.suggested_filename, download.value.path().read_text("utf-8")


def printed(page, path):
    """The text on A4 paper."""
    page.pdf(path=path, format="A4", margin=dict.fromkeys(["left", "right", "top", "bottom"], "1cm"))
    return subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True).stdout.decode()
