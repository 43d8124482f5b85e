"""The themes page of a real run, in a real browser. Every test also fails on a console error or a request."""

import shutil

import numpy as np
import polars as pl
import pytest
from browser import MARKUP, box_of, browser, hover, on_map, opened, printed, saved  # noqa: F401
from planted import planted
from playwright.sync_api import expect
from runs import trained
from sklearn.preprocessing import normalize

from docvecs.cli.themes import main
from docvecs.report import themes_page
from docvecs.runs.document_parts import DocumentParts
from docvecs.themes.finding import themes_of

# ruff: noqa: F811
TEXTS, LABELS = planted()


@pytest.fixture(scope="module")
def run(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("themes")
    table = pl.DataFrame({"text": TEXTS, "label": LABELS})
    table.select(pl.col("text") + f" {MARKUP}", pl.col("label") + MARKUP).write_csv(path := folder / "<b>.csv")
    run = trained(folder / "run", "model=lsi", "model.dim=8", "callbacks=none", path=str(path))
    main([str(run.path), "-o", str(folder / "themes.html")])
    return run


@pytest.fixture
def page(browser, run):
    with opened(browser, run.path.parent / "themes.html") as page:
        yield page


def lit(page):
    return sorted(page.evaluate("map.scene.groups.filter(({faded}) => !faded).flatMap(({members}) => members)"))


def test_by_mouse_from_a_theme_to_a_document_and_its_neighbours(page, run):
    assert "the whole text of every document" in page.inner_text("#holds")
    topic = page.inner_text("#broad-0")[:6]
    page.click("#broad-0")
    assert lit(page) == [row for row, label in enumerate(LABELS) if label == topic]
    row = lit(page)[0]
    assert hover(page, on_map(page, row, "map")).startswith(topic)
    page.mouse.click(*on_map(page, row, "map"))
    row = page.evaluate("state.document")  # or one that lies on top of it
    assert page.inner_text("#reader .text") == f"{TEXTS[row]} {MARKUP}"
    units = normalize(DocumentParts(run).vectors())
    units = normalize(units - units.mean(0))
    page.locator("#reader .document").first.click()
    assert page.inner_text("#reader .text").startswith(TEXTS[np.argsort(-units @ units[row])[1]])
    page.get_by_role("button", name="Show all").click()
    assert len(lit(page)) == 240

    before = page.evaluate("map.position(0)")
    page.mouse.click(*on_map(page, 0, "map"))
    page.mouse.wheel(0, -100)
    page.wait_for_function("() => state.view?.zoom > 1")
    assert page.evaluate("map.position(0)") == pytest.approx(before, abs=1)  # it zooms about the pointer


def test_words_and_labels_light_up_their_documents_and_outlast_a_reload(page):
    page.fill("#query", "COMMON29 topic1word24")
    wanted = [row for row, text in enumerate(TEXTS) if {"common29", "topic1word24"} <= set(text.split())]
    assert lit(page) == wanted
    assert page.inner_text("#status").startswith(f"{len(wanted)} of 240")
    page.reload()
    assert (lit(page), page.input_value("#query")) == (wanted, "COMMON29 topic1word24")
    page.fill("#query", "<script>alert(1)")
    assert page.locator("#reader mark").first.text_content() == "<script>alert(1)"
    page.locator("#labels").get_by_role("button", name="topic2").click()
    assert lit(page) == list(range(2, 240, 4))
    assert "% topic2word" in page.locator("#labels tr", has_text=f"topic2{MARKUP}").inner_text()


def test_by_keyboard(page):
    for key in "Tab", "Tab", "Enter", "Tab", "Enter", "Tab", "Enter":  # the box, a theme, and down to a document
        page.keyboard.press(key)
    topic = page.inner_text("#broad-0")[:6]
    assert f"{topic}word" in page.inner_text("#reader .text")
    page.focus("#points")
    picked = set()
    for key in "+", "+", *["ArrowRight"] * 3:
        page.keyboard.press(key)
        picked.add(page.evaluate("state.document"))
    assert (len(picked), page.evaluate("state.view.zoom")) == (4, 4)


def test_by_touch_on_a_phone(browser, run):
    with opened(browser, run.path.parent / "themes.html", 360, 740, touch=True) as page:
        expect(page.locator("html")).to_have_js_property("scrollWidth", 360)
        for row in 0, 1:
            page.touchscreen.tap(*on_map(page, row, "map"))
            expect(page.locator("#reader .text")).to_contain_text(f"{LABELS[row]}word")
        box, fingers = box_of(page, "#points"), page.context.new_cdp_session(page)
        for kind, apart in ("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchEnd", 0):
            points = [{"x": 180 + side * apart, "y": box["y"] + 100} for side in (-1, 1) if apart]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        assert page.evaluate("state.view.zoom") == pytest.approx(3)
    # On a page of its own, as the browser may take a tap just after a pinch for the end of that gesture.
    with opened(browser, run.path.parent / "themes.html", 360, 740, touch=True) as page:
        page.tap("#broad-1")
        expect(page.locator("#reader")).to_contain_text(page.inner_text("#broad-1").split("\n")[0])
        assert len(lit(page)) == 60


def test_names_stay_text_and_a_sample_is_called_one(browser, run, tmp_path, monkeypatch):
    monkeypatch.setattr(themes_page, "POINTS", 100)
    vectors = DocumentParts(run).vectors()
    themes = themes_of(vectors, lambda rows: [TEXTS[row] for row in rows])
    for level in themes.broad, themes.fine:
        level.themes[0] = level.themes[0]._replace(name=MARKUP, words=[MARKUP])
    (tmp_path / "themes.html").write_text(themes_page.themes_page(run, themes, vectors), "utf-8")
    with opened(browser, tmp_path / "themes.html") as page:
        assert "a sample of 100" in page.inner_text("#counts")
        assert page.inner_text("#broad-0").split("\n") == [MARKUP, "60"]
        page.click("#broad-0")
        assert (page.inner_text("h1"), page.inner_text("#reader h2")) == ("<b>.csv", MARKUP)
        assert page.locator("main :is(img, b, script)").count() == 0
        assert "<script" not in saved(page, "Save as SVG")[1]


def test_no_text_keeps_the_documents_off_the_page(browser, run, tmp_path):
    main([str(run.path), "-o", str(path := tmp_path / "themes.html"), "--no-text"])
    assert not any(text[:60] in path.read_text("utf-8") for text in TEXTS)
    with opened(browser, path) as page:
        assert "no texts or ids" in page.inner_text("#holds")
        page.fill("#query", "topic3")
        assert lit(page) == list(range(3, 240, 4))
        page.locator("#reader .document").first.click()
        assert page.inner_text("#reader h2") == "A document"


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_every_theme_is_printed(page, tmp_path):
    paper = printed(page, tmp_path / "themes.pdf")
    assert all(word in paper for word in page.evaluate("[...broad, ...fine].flatMap(({words}) => words.slice(0, 3))"))
