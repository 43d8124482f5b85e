"""The page of real runs, in a real browser. Every test also fails on a console error or a request."""

import shutil
from itertools import product
from xml.etree import ElementTree

import polars as pl
import pytest
from browser import (
    MARKUP,
    browser,  # noqa: F401
    column,
    hover,
    middle,
    on_map,
    opened,
    printed,
    saved,
    sort_by,
)
from planted import planted
from playwright.sync_api import expect
from runs import trained

from docvecs.cli.compare import main
from docvecs.runs.folder import RunFolder

# ruff: noqa: F811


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
        settings = [
            "model=savae",
            "model.epochs=3",
            "validate_every=1",
            "callbacks.perplexity=null",
            f"model.dim={dim}",
            f"seed={seed}",
        ]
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
    for descending in (True, False):  # rank 1 has no Δ, which counts as 0
        sort_by(page, "Δ MAP")
        assert column(page, "test MAP") == sorted(scores, reverse=descending)


def test_the_charts_hold_the_runs_curves_and_answer_the_mouse(page, folder):
    assert len(sections(page)) == page.locator("section").count()
    (curve,) = (trace for trace in drawn(page, "precision") if trace["name"] == "lsi")
    kept = RunFolder(folder / "runs/lsi").read_table("test/curve")
    assert curve["y"] == pytest.approx(kept["precision"].to_list(), abs=1e-4)
    assert {trace["name"]: trace["x"] for trace in drawn(page, "sweep")} == {"savae": [2, 8], "lsi": [4]}
    assert "fit seconds" in hover(page, middle(page, "#time .point"))
    assert "rank 1" in hover(page, middle(page, "#differences .point"))
    page.select_option("#time select", "test/accuracy")
    assert "test accuracy" in hover(page, middle(page, "#time .point"))
    assert page.locator("#words thead th").all_text_contents() == ["word", "global", "topical", "local"]


def test_documents_labels_and_paths_show_as_text(page):
    label, _, text = hover(page, on_map(page, 0)).split("\n")
    assert label in {f"topic{number}{MARKUP}" for number in range(4)}
    assert text.startswith(MARKUP)
    assert f"{label[:6]}word" in text  # a text has its own label's words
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
    assert hover(page, on_map(page, 0)).startswith("no label")
    page.locator("nav button").first.click()
    assert "test MAP" in hover(page, middle(page, "#sweep .point"))


def test_validation_curves_end_at_the_runs_scores(page, folder):
    (trace,) = drawn(page, "validation")
    dim = page.locator("#leaderboard tbody th small").inner_text().removeprefix("dim=")
    runs = [RunFolder(path) for path in (folder / "runs").glob(f"savae_{dim}_*")]
    first, last = (
        sum(run.read_table("validation")["val/map"][0] for run in runs) / 2,
        sum(run.read("metrics.json")["val/map"] for run in runs) / 2,
    )
    assert trace["x"] == [1, 2, 3]
    assert trace["y"][::2] == pytest.approx([first, last], abs=1e-4)


def test_the_buttons_save_what_is_on_screen(page, folder):
    name, text = saved(page, "Markdown")
    assert name == "labelled-csv-leaderboard.md"
    assert "savae" in text
    assert (folder / "table.md").read_text("utf-8").startswith(text)
    sort_by(page, "rank")
    page.check("#every")
    assert column(page, "rank") == ["3", "2", "1"]
    assert pl.read_csv(saved(page, "CSV")[1].encode())["rank"].to_list() == [3, 2, 1]
    assert [line[0] for line in saved(page, "LaTeX")[1].splitlines() if line[1:3] == " &"] == ["3", "2", "1"]


def test_choices_zoom_and_hidden_models_last(page):
    def seen():
        return (
            column(page, "rank"),
            page.is_checked("#every"),
            page.input_value("#time select"),
            page.locator("#precision .plot").evaluate("plot => plot.layout.xaxis.range"),
            {trace["name"]: trace["visible"] for trace in drawn(page, "precision")},
            page.evaluate("panels[0].map.position(0)"),
        )

    fresh = seen()
    sort_by(page, "rank")
    page.select_option("#time select", "test/accuracy")
    page.get_by_role("button", name="Zoom in").first.click()
    x, y = middle(page, "#precision .nsewdrag")
    page.mouse.move(x - 50, y - 50)
    page.mouse.down()
    page.mouse.move(x + 50, y + 50, steps=3)
    page.mouse.up()
    page.locator("#precision .traces", has_text="lsi").locator(".legendtoggle").click()
    page.wait_for_function("() => state.hidden.length")
    before = seen()
    page.check("#every")
    chosen = seen()
    assert chosen == (["3", "2", "1"], True, *before[2:])
    assert chosen[4] == {"savae": True, "lsi": "legendonly"}
    assert all(now != then for now, then in zip(chosen, fresh, strict=True))
    page.goto("about:blank")
    page.go_back()
    assert seen() == chosen


def test_only_a_label_that_is_singled_out_takes_the_hover(page):
    labels = page.evaluate("report.boards[0].map.documents.map(({labels}) => labels[0])")
    page.locator("#map .legend").get_by_text(labels[0]).click()
    for index in range(8):
        page.mouse.move(*on_map(page, index))
        if labels[index] == labels[0] or page.is_visible("#tooltip"):
            assert page.inner_text("#tooltip").startswith(labels[0])
    assert set(labels[:8]) > {labels[0]}


def test_every_document_can_be_read_by_keyboard(page):
    page.locator("#map select").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert MARKUP in page.inner_text("#map .reader")
    read = page.evaluate("""report.boards[0].map.documents.map(() => {
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
        return document.querySelector("#map .reader").textContent;
    })""")
    assert len(set(read)) == 320


def test_a_map_is_saved_with_its_legend_and_its_models_name(page):
    model = page.locator("#map select").first.input_value()
    name, text = saved(page, "Save as SVG")
    svg = ElementTree.fromstring(text)
    title, *legend = (each.text for each in svg.iterfind(".//{*}text"))
    assert name.startswith(f"labelled-csv-{model.split()[0]}")
    assert title == f"labelled.csv: {model}"
    assert sorted(legend) == [f"topic{number}{MARKUP}" for number in range(4)]
    assert len(svg.findall(".//{*}g/{*}circle")) == 320


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_the_whole_table_is_printed_on_a4(page, tmp_path):
    last_column = column(page, "fit seconds")
    table = printed(page, tmp_path / "page.pdf").partition("Mean ±")[0]
    assert all(text in table for text in ["silhouette", *last_column])


def test_on_a_phone_it_fits_and_a_tap_shows_that_document(browser, folder):
    with opened(browser, folder / "report.html", 360, 740, touch=True) as page:
        expect(page.locator("html")).to_have_js_property("scrollWidth", 360)
        for index in (0, 1, 2):
            page.touchscreen.tap(*on_map(page, index))
            wanted = page.evaluate(f"report.boards[0].map.documents[{index}].labels[0]")
            expect(page.locator("#map .reader").first).to_contain_text(wanted)
            picked = page.evaluate("panels[0].map.position(state.document)")
            assert picked == pytest.approx(page.evaluate(f"panels[0].map.position({index})"), abs=1.5)  # whole pixels
        page.touchscreen.tap(*middle(page, "#time .point"))
        expect(page.locator("#tooltip")).to_contain_text("fit seconds")


def test_the_rows_of_the_noise_chart_have_names_that_differ(browser, folder, tmp_path):
    for number, (lr, size, decay) in enumerate(product([0.001, 0.002], [64, 128], [0, 1e-5, 1e-4])):
        run = RunFolder(shutil.copytree(folder / "runs/lsi", tmp_path / str(number)))
        config = run.read("config.yaml")
        config["model"] |= {"batch_size": size, "lr": lr, "weight_decay": decay}
        run.write("config.yaml", config)
    main([str(tmp_path), "-o", str(tmp_path / "report.html")])
    with opened(browser, tmp_path / "report.html") as page:
        names = page.locator("#differences .ytick").all_text_contents()
        assert len({name.partition("lsi")[2] for name in names}) == 12


def test_no_text_keeps_the_documents_off_the_page(browser, folder, tmp_path):
    path, opening = tmp_path / "report.html", planted(240, seed=240)[0][0][:40]
    main([str(folder / "runs"), "-o", str(path), "--no-text"])
    assert opening in (folder / "report.html").read_text("utf-8")
    assert opening not in path.read_text("utf-8")
    with opened(browser, path) as page:
        assert "\n" not in hover(page, on_map(page, 0))


def test_damaged_documents_cost_only_the_map(browser, folder, tmp_path):
    RunFolder(shutil.copytree(folder / "runs/lsi", tmp_path / "lsi")).documents.write_text("PAR1")
    main([str(tmp_path), "-o", str(tmp_path / "report.html")])
    with opened(browser, tmp_path / "report.html") as page:
        assert "lsi has no map" in page.locator("#notes").inner_text()
        assert column(page, "model") == ["lsi"]
