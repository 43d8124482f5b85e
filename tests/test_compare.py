"""The leaderboard and its exports, on folders whose scores are set by hand."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.preprocessing import normalize

from docvecs.cli.compare import main
from docvecs.errors import DocvecsError
from docvecs.report.paired import paired_difference
from docvecs.report.projection import project, tsne
from docvecs.report.runs import read_runs
from docvecs.runs.folder import RunFolder


@pytest.fixture
def add_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()

    def add(model, val=None, test=None, seed=0, corpus="abcdef12", data=(), more=(), by_document=None, **settings):
        record = settings.pop("record", {})
        run = RunFolder(Path(mkdtemp(dir=tmp_path / "runs")))
        config = {
            "model": {"name": model, "dim": 50, "seed": seed, **settings},
            "data": {"name": "r8", "max_words": None, **dict(data)},
            "trainer": {"devices": 1},
            "callbacks": None,
        }
        run.write("config.yaml", config)
        run.write("run.json", {"format_version": 1, "corpus": corpus, "threads": 1, **record})
        tables = by_document if isinstance(by_document, dict) else {"test/map": by_document}
        for key, scores in tables.items():
            if scores is not None:
                run.write_table(f"{key}_by_document", pl.DataFrame({"score": scores}).with_row_index("row"))
        metrics = {"val/map": val, "test/map": test, "time/fit": 1.0, **dict(more)}
        run.write("metrics.json", {key: value for key, value in metrics.items() if value is not None})
        return run

    return add


def compared(*arguments):
    main([*arguments, "-o", "table.csv"])
    return pl.read_csv("table.csv")


def test_settings_and_ranks_come_from_validation_alone(add_run):
    for seed, (val, test) in enumerate([(0.7, 0.50), (0.8, 0.52), (0.9, 0.54)]):
        add_run("savae", val, test, seed, lr=0.1)
    add_run("savae", 0.95, 0.99, 0, lr=0.2)  # the best run, but not the best mean
    add_run("savae", 0.55, 0.99, 1, lr=0.2)
    add_run("nvdm", 0.78, 0.9)
    add_run("lda", None, 1.0)
    table = compared()
    assert table.select("rank", "model", "settings", "seeds").rows() == [
        (1, "savae", "lr=0.1", 3),
        (2, "nvdm", "", 1),
        (None, "lda", "", 1),
    ]
    assert table.select("test/map", "test/map_sd").row(0) == pytest.approx((0.52, 0.02))
    assert compared("--all")["settings"].to_list() == ["lr=0.1", "", "lr=0.2", ""]


def test_by_names_the_validation_score(add_run, capsys):
    add_run("savae", 0.9, more={"val/davies_bouldin": 5.0})
    add_run("nvdm", 0.1, more={"val/davies_bouldin": 2.0})
    assert compared("--by", "val/davies_bouldin")["model"].to_list() == ["nvdm", "savae"]
    assert "No run has test scores" in capsys.readouterr().out
    with pytest.raises(DocvecsError, match="No run has the score val/dunn"):
        compared("--by", "dunn")
    with pytest.raises(SystemExit):
        compared("--by", "test/map")


def test_nothing_is_picked_without_a_validation_score(add_run, capsys):
    add_run("savae", None, 0.1, dim=10)
    add_run("savae", None, 0.9, dim=20)
    assert compared()["rank"].to_list() == [None, None]
    assert "no validation score" in capsys.readouterr().out


def test_other_data_gets_another_board_named_by_what_differs(add_run):
    add_run("savae", 0.5)
    add_run("nvdm", 0.6, corpus="bbbbbbbb", data={"max_words": 2000})
    add_run("lsi", 0.7, corpus="cccccccc", data={"max_words": 2000})  # the texts have changed
    assert compared().select("corpus", "rank", "model").rows() == [
        ("r8 (max_words=2000) [bbbbbb]", 1, "nvdm"),
        ("r8 (max_words=2000) [cccccc]", 1, "lsi"),
        ("r8 (max_words=null)", 1, "savae"),
    ]


def test_runs_that_were_scored_differently_are_marked(add_run, capsys):
    for model, size in [("savae", 100), ("nvdm", 500)]:
        run = add_run(model, 0.5)
        run.write("config.yaml", run.read("config.yaml") | {"callbacks": {"probe": {"max_documents": size}}})
    compared()
    assert "differ in callbacks.probe.max_documents (100, 500)" in capsys.readouterr().out


def test_a_callback_that_may_change_the_fit_is_a_setting(add_run):
    added = [None, {"_target_": "mine.Averaging"}, {"_target_": "mine.Accumulating", "scheduling": {1: 2}}]
    for score, callback in zip([0.7, 0.6, 0.5], added, strict=True):
        run = add_run("savae", score)
        run.write("config.yaml", run.read("config.yaml") | {"callbacks": {"x": callback}})
    assert compared("--all")["settings"].to_list() == [
        "callbacks.x=null callbacks.x.scheduling.1=null",
        "callbacks.x=Averaging callbacks.x.scheduling.1=null",
        "callbacks.x=Accumulating callbacks.x.scheduling.1=2",
    ]


def test_the_papers_figure_is_that_of_the_picked_settings(add_run):
    add_run("mldv", 0.5, dim=50, skipgram={"dim": 50}, more={"test/accuracy": 0.9})
    add_run("mldv", 0.6, dim=200, skipgram={"dim": 200}, more={"test/accuracy": 0.9})
    assert compared().select("settings", "test/accuracy_paper").rows() == [("dim=200", pytest.approx(0.968))]


def test_a_repeated_seed_counts_once_and_the_run_with_test_scores_stays(add_run):
    add_run("savae", 0.5, 0.6)
    add_run("savae", 0.5, None)
    assert compared("runs", "./runs").select("seeds", "test/map").rows() == [(1, 0.6)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metrics.json", None),
        ("metrics.json", '{"val/map": 0.'),
        ("metrics.json", '{"val/map": "high"}'),
        ("config.yaml", None),
        ("config.yaml", ""),
        ("config.yaml", "model: 3"),
        ("run.json", "{}"),
        ("run.json", '{"format_version": 99}'),
        ("tables/test_map_by_document.parquet", "PAR1"),
    ],
)
def test_a_bad_folder_is_named_and_skipped(add_run, name, content):
    good, bad = add_run("savae", 0.5), add_run("nvdm", 0.9, by_document=[0.0, 1.0])
    shutil.copytree(bad.path, good.path / "evaluations" / "other")
    (bad.path / name).unlink() if content is None else (bad.path / name).write_text(content)
    runs, (reason,) = read_runs([good.path.parent])
    assert [run.model for run in runs] == ["savae"]
    assert str(bad.path) in reason


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["runs"], "no finished run in runs"),
        (["nowhere"], "nowhere is not a folder"),
        (["-o", "table.xlsx"], "must end in one of .html, .csv"),
        (["-o", "nowhere/report.html"], "there is no folder nowhere"),
    ],
)
def test_mistakes_get_a_short_message(add_run, arguments, message):
    with pytest.raises(DocvecsError, match=message):
        main(arguments)


def test_the_command_names_what_it_skips_and_does_not_import_torch(add_run, tmp_path):
    add_run("savae", 0.5)
    (stopped := add_run("nvdm").path).joinpath("metrics.json").unlink()
    code = "import sys, docvecs.cli; docvecs.cli.main(['compare']); sys.exit('torch' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert f"Skipped: runs/{stopped.name} has not finished" in result.stderr
    assert (tmp_path / "report.html").exists()


def test_with_one_seed_the_interval_is_the_paired_t_interval(add_run, capsys):
    rng = np.random.default_rng(0)
    leader = rng.uniform(0.2, 0.8, 40)
    other = leader + rng.normal(0.05, 0.02, 40)
    add_run("savae", 0.9, leader.mean(), by_document=leader)
    add_run("nvdm", 0.8, other.mean(), by_document=other)
    found = compared().select("test/map_difference_low", "test/map_difference_high").row(1)
    assert found == pytest.approx(tuple(stats.ttest_rel(other, leader).confidence_interval()))
    assert re.search(r"savae leads on val MAP. On test MAP it is \S+ behind nvdm.*more seeds", capsys.readouterr().out)


def verdict(capsys, *arguments):
    compared(*arguments)
    return capsys.readouterr().out.splitlines()[0].removeprefix("r8: ")


def test_the_verdict_speaks_of_one_score(add_run, capsys):
    noise = np.random.default_rng(0).normal(0, 0.01, 40)
    add_run("savae", 0.5, 0.9, by_document=0.9 + noise, more={"val/halves": 0.7, "test/halves": 0.60})
    add_run("nvdm", 0.6, 0.5, by_document=0.5 - noise, more={"val/halves": 0.6, "test/halves": 0.65})
    said = verdict(capsys, "--by", "halves")
    assert said.startswith("savae leads on val halves. On test halves it is 0.050 behind nvdm, which may be noise")
    assert "MAP" not in said


def test_where_lower_is_better_the_lower_is_ahead(add_run, capsys):
    add_run("savae", more={"val/davies_bouldin": 2.0, "test/davies_bouldin": 2.5})
    add_run("nvdm", more={"val/davies_bouldin": 3.0, "test/davies_bouldin": 3.0})
    assert "it is 0.500 ahead of nvdm" in verdict(capsys, "--by", "davies_bouldin")


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ((0.4164, None), (0.4156, None), "a and b tie on val MAP."),
        ((0.4166, None), (0.4164, None), "a and b tie on val MAP."),
        ((0.5, 0.4), (0.4, 0.4001), "a leads on val MAP. On test MAP it ties with b."),
        ((0.4001, 0.4), (0.4, 0.4), "a and b tie on val MAP. On test MAP they tie."),
        ((0.4001, 0.3), (0.4, 0.4), "a and b tie on val MAP. On test MAP a is 0.100 behind b"),
        ((0.4, 0.3), (None, 0.4), "Only a has a val MAP."),
    ],
)
def test_a_tie_is_called_a_tie(add_run, capsys, first, second, said):
    add_run("a", *first)
    add_run("b", *second)
    assert verdict(capsys).startswith(said)


@pytest.mark.parametrize("score", ["map", "ndcg_at_10"])
def test_without_a_test_split_the_interval_comes_from_validation(add_run, capsys, score):
    key, (other, leader) = f"val/{score}", sorted(np.random.default_rng(0).random((2, 40)), key=np.mean)
    for model, scores in [("savae", leader), ("nvdm", other)]:
        add_run(model, more={key: scores.mean()}, by_document={key: scores})
    assert re.fullmatch(r"On val .* savae is \S+ ahead of nvdm, which is within noise.", verdict(capsys))
    found = compared().select(f"{key}_difference_low", f"{key}_difference_high").row(1)
    assert found == pytest.approx(tuple(stats.ttest_rel(other, leader).confidence_interval()))


def test_runs_with_and_without_hold_out_are_ranked_apart(add_run, capsys):
    add_run("savae", 0.9)  # as 0.2.0 saved it
    add_run("lsi", 0.8, data={"hold_out": None})
    add_run("nvdm", 0.5, corpus="bbbbbbbb", data={"hold_out": True})
    assert compared().select("corpus", "rank", "model").rows() == [
        ("r8 (hold_out=false)", 1, "savae"),
        ("r8 (hold_out=false)", 2, "lsi"),
        ("r8 (hold_out=true)", 1, "nvdm"),
    ]
    learnt, held_out = capsys.readouterr().out.split("r8 (hold_out=true)")
    assert "were learnt from" in learnt
    assert "were learnt from" not in held_out


def test_outside_knowledge_is_marked_in_every_format_and_hides_no_row(add_run, capsys):
    add_run("savae", 0.9, teacher="big", record={"outside_knowledge": ["big"]})
    add_run("savae", 0.5, teacher=None)
    main(["-o", "table.md", "-o", "table.tex", "-o", "page.html"])
    texts = [
        capsys.readouterr().out,
        *(Path(name).read_text("utf-8") for name in ("table.md", "table.tex", "page.html")),
    ]
    for text, mark in zip(texts, ["‡", "‡", r"$^\ddagger$", "‡"], strict=True):
        assert f"savae{mark}" in text
        assert "savae from big" in text
    assert compared().select("settings", "outside_knowledge").rows() == [("teacher=big", "big"), ("teacher=null", "")]


def test_a_setting_that_a_release_lacked_is_not_shown_as_a_choice(add_run):
    add_run("savae", 0.9, record={"docvecs": "0.2.0"})
    add_run("savae", 0.8, patience=3, record={"docvecs": "0.3.0"})
    add_run("savae", 0.7, patience=3, added=1, record={"docvecs": "0.3.0"})
    assert compared("--all")["settings"].to_list() == [
        "docvecs=0.2.0",
        "docvecs=0.3.0 added=null",
        "docvecs=0.3.0 added=1",
    ]


def test_with_only_seed_noise_the_interval_is_welchs():
    ours, theirs = np.array([0.5, 0.6, 0.8]), np.array([0.40, 0.41, 0.43, 0.39])
    found = paired_difference(np.tile(ours[:, None], 30), np.tile(theirs[:, None], 30))
    expected = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("seed_sd", "document_sd"), [(0.03, 0.02), (0.002, 0.2), (0.02, 0.2)])
def test_the_interval_covers_the_truth(seed_sd, document_sd):
    rng = np.random.default_rng(0)

    def scores():
        return rng.normal(0, seed_sd, (3, 1)) + rng.normal(0, document_sd, 200) + rng.normal(0, 0.05, (3, 200))

    intervals = [paired_difference(scores() + 0.1, scores()) for _ in range(1500)]
    assert 0.93 < np.mean([found.low < 0.1 < found.high for found in intervals]) < 0.99


AWKWARD = "[x](y) <b>|*a_b* `c` &amp; \\input{z} 100% #1 ^~$"


def test_csv_holds_no_formula(add_run):
    add_run("=1+1", 0.5, data={"path": "@a;=b.csv"})
    (row,) = compared().to_dicts()
    assert (row["corpus"], row["model"]) == ("'@a;'=b.csv", "'=1+1")


def test_markdown_and_the_terminal_keep_text_as_text(add_run, tmp_path, capsys):
    add_run(f"{AWKWARD}\n\x1b[31m", 0.5)
    main(["-o", "table.md"])
    shown = AWKWARD + r"\n\x1b[31m"
    assert shown in capsys.readouterr().out
    tokens = MarkdownIt().enable("table").parse((tmp_path / "table.md").read_text("utf-8"))
    cells = [tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "td_open"]
    assert [(part.type, part.content) for part in cells[1]] == [("text", shown)]


def test_latex_escapes_its_special_characters(add_run, tmp_path):
    add_run(AWKWARD, None, 0.5)
    main(["-o", "table.tex"])
    assert (
        r"{[}x](y) \textless{}b\textgreater{}\textbar{}*a\_b* `c` \&amp; \textbackslash{}input\{z\} "
        r"100\% \#1 \textasciicircum{}\textasciitilde{}\$ & 1 & 0.500 \\"
    ) in (tmp_path / "table.tex").read_text("utf-8").splitlines()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_fits_an_article_whatever_its_script(add_run):
    scores = np.random.default_rng(0).random((4, 30))
    data = {"path": "問い合わせ " + "".join(map(chr, range(0xA1, 0x180)))}
    for number, each in enumerate(scores):
        model, more = ["contrastive", "Модель"][number // 2], {"test/accuracy": 0.9, "test/dunn": 1}
        add_run(model, 0.5, each.mean(), number, data=data, by_document=each, more=more, batch_size=number // 3)
    main(["-o", "table.tex", "--all"])
    preamble = r"\documentclass{article}\usepackage{booktabs,tabularx}\begin{document}"
    Path("paper.tex").write_text(preamble + r"\input{table}\end{document}")
    result = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True, check=False)
    assert result.returncode == 0, result.stdout
    assert b"in alignment" not in result.stdout  # of a table that is too wide
    assert "resizebox" not in Path("table.tex").read_text("utf-8")


@pytest.fixture
def clustered():
    rng = np.random.default_rng(0)
    return (rng.normal(size=(6, 20))[rng.integers(6, size=200)] + rng.normal(0, 0.7, (200, 20))).astype("f")


def test_project_is_the_pca_of_the_directions(clustered):
    assert abs(project(clustered)) == pytest.approx(abs(PCA(2).fit_transform(normalize(clustered))), abs=1e-4)


def test_tsne_keeps_neighbours_as_well_as_scikit_learns(clustered):
    points = tsne(clustered)
    reference = TSNE(random_state=0).fit_transform(normalize(clustered))
    ours, theirs, flat = (
        trustworthiness(clustered, each, metric="cosine") for each in (points, reference, project(clustered))
    )
    assert ours > theirs - 0.005 > flat
    assert np.array_equal(points, tsne(clustered))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("projection", [project, tsne])
@pytest.mark.parametrize(
    "vectors",
    [
        np.zeros((0, 5)),
        np.ones((1, 1)),
        np.zeros((50, 3)),
        np.full((20, 3), np.nan),
        np.linspace(-1, 1, 30)[:, None],
        np.repeat(np.eye(2), 150, 0),
    ],
)
def test_degenerate_vectors_get_finite_points(projection, vectors):
    points = projection(vectors)
    assert points.shape == (len(vectors), 2)
    assert np.isfinite(points).all()
