"""The page of real runs, in a real browser. Every test also fails on a console error or a request."""

import os
import shutil
from itertools import product

import polars as pl
import pytest
from browser import NO_CHROMIUM, chromium, column, find_chromium, hover, opened, sort_by
from planted import planted
from playwright.sync_api import expect

from docvecs.cli.compare import main
from docvecs.config.composing import compose, plain
from docvecs.runs.folder import RunFolder
from docvecs.training.train import train

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)><b>&amp; %{x} $x$<!--"


def trained(out, *overrides, **data):
    config = plain(compose(["data=files", "logger=none", "callbacks.perplexity=null", *overrides]))
    config["data"] |= data
    return train(config | {"out": str(out)})[0]


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(NO_CHROMIUM)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    """A sweep on labelled texts full of markup, a run without labels or a test split, and a stopped run."""
    folder = tmp_path_factory.mktemp("compare")
    for name, size in [("labelled", 240), ("test", 80), ("unlabelled", 150)]:
        texts, labels = planted(size, seed=size)
        table = pl.DataFrame({"text": texts, "label": labels}).select(MARKUP + " " + pl.col("text"), "label")
        table.with_columns(pl.col("label") + MARKUP).write_csv(folder / f"{name}.csv")
    data = {"path": str(folder / "labelled.csv"), "test_path": str(folder / "test.csv")}
    for dim, seed in product([2, 8], [0, 1]):
        settings = ["model=savae", "model.epochs=3", f"model.dim={dim}", f"seed={seed}"]
        trained(folder / f"runs/savae_{dim}_{seed}", *settings, **data)
    trained(folder / "runs/lsi", "model=lsi", "model.dim=4", **data)
    unlabelled = {"path": str(folder / "unlabelled.csv"), "label": "none"}
    trained(folder / "runs/unlabelled", "model=lsi", "model.dim=4", **unlabelled)
    (shutil.copytree(folder / "runs/lsi", folder / "runs/<i>stopped") / "metrics.json").unlink()
    main([str(folder / "runs"), "-o", str(folder / "report.html"), "-o", str(folder / "table.md")])
    return folder


@pytest.fixture
def page(browser, folder):
    with opened(browser, folder / "report.html") as page:
        yield page


def sections(page):
    return page.locator("section:visible").evaluate_all("sections => sections.map(section => section.id)")


def drawn(page, section):
    return page.locator(f"#{section} .plot").first.evaluate("plot => plot.data")


def test_the_leaderboard_holds_the_runs_scores_and_sorts(page, folder):
    def mean(pattern, key):
        values = [RunFolder(path).read("metrics.json")[key] for path in (folder / "runs").glob(pattern)]
        return sum(values) / len(values)

    assert sorted(column(page, "model")) == ["lsi", "savae"]
    page.check("#every")
    ranked = sorted(["lsi", "savae_2_*", "savae_8_*"], key=lambda pattern: -mean(pattern, "val/map"))
    scores = [f"{mean(pattern, 'test/map'):.3f}" for pattern in ranked]
    assert column(page, "test MAP") == scores
    assert len(set(scores)) > 1
    for descending in (True, False):
        sort_by(page, "test MAP")
        assert column(page, "test MAP") == sorted(scores, reverse=descending)
        assert page.locator("th[aria-sort]").text_content() == "test MAP"
    for _ in range(2):
        sort_by(page, "Δ MAP")
        assert column(page, "Δ MAP")[-1] == "–"


def test_the_charts_hold_the_runs_curves_and_answer_the_mouse(page, folder):
    assert len(sections(page)) == page.locator("section").count()
    (curve,) = (trace for trace in drawn(page, "precision") if trace["name"] == "lsi")
    saved = RunFolder(folder / "runs/lsi").read_table("test/curve")
    assert curve["y"] == pytest.approx(saved["precision"].to_list(), abs=1e-4)
    assert {trace["name"]: trace["x"] for trace in drawn(page, "sweep")} == {"savae": [2, 8], "lsi": [4]}
    assert "fit seconds" in hover(page, "#time .point")
    assert "rank 1" in hover(page, "#differences .point")
    page.select_option("#time select", "test/accuracy")
    assert "test accuracy" in hover(page, "#time .point")
    assert page.locator("#words thead th").all_text_contents() == ["word", "global", "local"]


def test_documents_labels_and_paths_show_as_text(page):
    label, _, text = hover(page, "#map .point").split("\n")
    assert label in {f"topic{number}{MARKUP}" for number in range(4)}
    assert text.startswith(MARKUP)
    assert f"{label[:6]}word" in text  # a text has its own label's words
    page.locator("#map .legend").get_by_text(label).click()
    assert sorted(trace["opacity"] for trace in drawn(page, "map")) == [0.1, 0.1, 0.1, 1]
    assert "<i>stopped has not finished" in page.locator("#skipped li").text_content()
    assert page.locator("main :is(img, b, i, script)").count() == 0


def test_names_and_settings_show_as_text_in_charts(browser, folder, tmp_path):
    for note in ("<b>a</b>", "<i>b</i>"):
        run = RunFolder(shutil.copytree(folder / "runs/lsi", tmp_path / note[1]))
        config = run.read("config.yaml")
        config["model"] |= {"name": MARKUP, "<b>note": note}
        run.write("config.yaml", config)
    main([str(tmp_path), "-o", str(tmp_path / "report.html")])
    with opened(browser, tmp_path / "report.html") as page:
        assert page.locator("#precision .legendtext").text_content() == MARKUP
        assert page.locator("#sweep .xtick").all_text_contents() == ["<b>a</b>", "<i>b</i>"]
        assert page.locator("#sweep .xtitle").text_content() == "<b>note"
        assert page.locator("main :is(img, b, i, script, a)").count() == 0


def test_a_corpus_without_labels_shows_what_it_can(page):
    page.locator("nav").get_by_text("unlabelled.csv").click()
    assert sections(page) == ["leaderboard", "time", "map", "words"]
    assert "val halves" in page.locator("#leaderboard .hint").inner_text()
    assert hover(page, "#map .point").startswith("no label")
    page.locator("nav button").first.click()
    assert "test MAP" in hover(page, "#sweep .point")


def test_the_buttons_save_what_the_command_writes(page, folder):
    with page.expect_download() as saved:
        page.get_by_role("button", name="Markdown").click()
    text = saved.value.path().read_text("utf-8")
    assert "savae" in text
    assert (folder / "table.md").read_text("utf-8").startswith(text)


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator("html")).to_have_js_property("scrollWidth", 360)


def test_no_text_keeps_the_documents_off_the_page(browser, folder, tmp_path):
    path, opening = tmp_path / "report.html", planted(240, seed=240)[0][0][:40]
    main([str(folder / "runs"), "-o", str(path), "--no-text"])
    assert opening in (folder / "report.html").read_text("utf-8")
    assert opening not in path.read_text("utf-8")
    with opened(browser, path) as page:
        assert "\n" not in hover(page, "#map .point")


def test_damaged_documents_cost_only_the_map(browser, folder, tmp_path):
    RunFolder(shutil.copytree(folder / "runs/lsi", tmp_path / "lsi")).documents.write_text("PAR1")
    main([str(tmp_path), "-o", str(tmp_path / "report.html")])
    with opened(browser, tmp_path / "report.html") as page:
        assert "lsi has no map" in page.locator("#notes").inner_text()
        assert column(page, "model") == ["lsi"]
