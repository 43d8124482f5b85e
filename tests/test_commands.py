"""docvecs encode, search, index and words."""

import json
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import ir_measures
import numpy as np
import polars as pl
import pytest
from planted import planted
from sklearn.metrics.pairwise import cosine_similarity
from small_index import small_model

import docvecs
from docvecs import cli
from docvecs.config.composing import compose, plain
from docvecs.index.changes import Changes
from docvecs.training.train import train

pytestmark = pytest.mark.filterwarnings("ignore::docvecs.NoKnownWordsWarning")

HOSTILE = "hostile \x1b[2J\x9b31m\u202e\x07 text\r\nwith café 東京"
TEXTS = [*planted(60)[0], "", HOSTILE]
IDS = [*(f"{number:03}" for number in range(61)), "\x1b]0;title\x07"]
NEW = {"id": ["007", "NA", "twice", "1.10", "twice"], "text": [TEXTS[5], "", TEXTS[2], "unheard", TEXTS[1]]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Its test split repeats the id 000 and the second text."""
    folder = tmp_path_factory.mktemp("commands")
    pl.DataFrame({"id": IDS, "text": TEXTS}).write_parquet(folder / "train.parquet")
    pl.DataFrame({"id": ["000"], "text": [TEXTS[1]]}).write_parquet(folder / "test.parquet")
    config = plain(compose(["data=files", "model=lsi", "model.dim=8", "logger=none", "callbacks=none"]))
    config["data"] |= {"path": str(folder / "train.parquet"), "test_path": str(folder / "test.parquet")}
    return train(config | {"out": str(folder / "run [1]")})[0].path


@pytest.fixture
def command(run, tmp_path, monkeypatch, capsys):
    """Runs a command on the run, in this process and in small batches. Gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("docvecs.runs.document_parts.ROWS_AT_ONCE", 7)
    monkeypatch.setattr("docvecs.files.limits.FRAME_BYTES", 500)
    for attribute in ("level", "handlers", "propagate"):  # so that they are put back
        monkeypatch.setattr(docvecs.terminal.progress.log, attribute, getattr(docvecs.terminal.progress.log, attribute))
    pl.DataFrame(NEW).write_csv("new.csv")

    def call(name, *arguments, on=run):
        status = 0
        try:
            cli.main([name, str(on), *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return call


def listed(result, key):
    assert result[0] == 0, result[2]
    return [found[key] for found in json.loads(result[1])]


def test_encode_keeps_rows_and_ids(command, run):
    status, printed, messages = command("encode", "new.csv", "-o", "new.parquet")
    table = pl.read_parquet("new.parquet")
    assert (status, printed) == (0, "") and table["id"].to_list() == NEW["id"]
    np.testing.assert_allclose(table["vector"].to_numpy(), docvecs.load(run).encode(NEW["text"]), atol=1e-6)
    assert "text from 'text'" in messages and "2 of 5 texts have no known word" in messages


def test_the_options_for_reading(command, run, tmp_path):
    (tmp_path / "odd.csv").write_bytes("ref|a|b\nx|café|common1\n".encode("cp850"))
    options = "--text", "a", "--id", "ref", "--encoding", "cp850", "--separator", "pipe"
    assert command("encode", "odd.csv", "-o", "odd.npy", *options)[0] == 0
    assert np.array_equal(np.load("odd.npy"), docvecs.load(run).encode(["café"]))
    assert listed(command("search", "--in", "odd.csv", "--json", *options, "café"), "id") == ["x"]


def test_a_sheet_can_be_named(command):
    from xlsxwriter import Workbook

    with Workbook("book.xlsx") as book:
        for name in "first", "second":
            pl.DataFrame({"id": [name], "text": [TEXTS[0]]}).write_excel(book, name)
    assert "--sheet" in command("encode", "book.xlsx", "-o", "out.csv")[2]
    assert command("encode", "book.xlsx", "-o", "out.csv", "--sheet", "second")[0] == 0
    assert pl.read_csv("out.csv")["id"].to_list() == ["second"]


def test_an_output_never_overwrites_an_input(command, run, tmp_path):
    pl.DataFrame(NEW).write_ndjson("new.ids.jsonl")
    (tmp_path / "link.csv").symlink_to("new.csv")
    documents = run / "documents.parquet"
    before = [path.read_bytes() for path in [*sorted(tmp_path.iterdir()), documents]]
    for source, output, on in [
        ("new.csv", tmp_path / "new.csv", run),
        ("link.csv", "new.csv", run),
        ("new.ids.jsonl", "new.npy", run),
        ("new.csv", documents, run),
        ("new.csv", documents, run / "model"),
    ]:
        status, _, message = command("encode", source, "-o", output, on=on)
        assert status == 2 and "would destroy an input" in message
    assert [path.read_bytes() for path in [*sorted(tmp_path.iterdir()), documents]] == before


def test_search_ranks_by_cosine(command, run):
    model, query = docvecs.load(run), "topic1word3 topic1word4 unheard"
    cosines = cosine_similarity(model.encode([query]), model.encode([*TEXTS, TEXTS[1]]))[0]
    result = command("search", query, "-k", 100, "--json", "--by", "meaning")
    rows, scores = np.array(listed(result, "row")), listed(result, "score")
    assert sorted(rows) == [row for row in range(1, 64) if row != 61]  # all but the empty text
    assert scores == sorted(scores, reverse=True) == pytest.approx(cosines[rows - 1], abs=1e-5)
    assert listed(result, "id") == [[*IDS, "000"][row - 1] for row in rows]
    assert "'unheard'" in result[2]
    assert listed(command("search", query, "--json", "--by", "meaning", on=run / "model"), "row") == rows[:10].tolist()


def test_search_from_a_document(command):
    (best,) = json.loads(command("search", "--like", "001", "-k", 1, "--json")[1])
    assert best == {
        "row": 63, "id": "000", "split": "test", "labels": [], "score": pytest.approx(1),
        "snippet": textwrap.shorten(TEXTS[1], 163, placeholder="..."), "marks": [],
    }  # fmt: skip
    assert listed(command("search", "--row", 63, "-k", 1, "--json"), "id") == ["001"]


def test_search_in_another_file(command, run, tmp_path):
    saved = shutil.copytree(run / "model", tmp_path / "saved")
    assert "--in" in command("search", "common1", on=saved)[2]
    rows = listed(command("search", TEXTS[2], "--in", "new.csv", "--json", on=saved), "row")
    assert rows[0] == 3 and sorted(rows) == [1, 3, 5]
    # Texts 5 and 1 share a topic.
    assert listed(command("search", "--like", "007", "--in", "new.csv", "--json"), "row") == [5, 3]


def test_a_query_may_start_with_a_dash(command):
    assert listed(command("search", "--json", "-hostile", "-k1"), "id") == IDS[-1:]


@pytest.mark.parametrize("most_kept", [0, 10**6])
def test_several_files_are_all_searched(command, monkeypatch, most_kept):
    monkeypatch.setattr("docvecs.index.scan.MOST_KEPT", most_kept)
    pl.DataFrame({"id": ["b1", "b2"], "text": ["nothing", "unheard of"]}).write_csv("b.csv")
    result = command("search", "unheard", "--in", "new.csv", "--in", "b.csv", "--json")
    assert (listed(result, "id"), listed(result, "file")) == (["1.10", "b2"], ["new.csv", "b.csv"])
    assert listed(result, "row") == [4, 7] and listed(result, "marks") == [[[0, 7]]] * 2


@pytest.mark.parametrize("by", ["both", "words", "meaning"])
def test_a_run_a_file_and_an_index_give_the_same_results(command, run, tmp_path, by):
    copy = shutil.copytree(run, tmp_path / "copy")
    documents = pl.read_parquet(copy / "documents.parquet")[:61]
    documents.write_parquet(copy / "documents.parquet")
    documents.select("id", "text").write_parquet("same.parquet")
    queries = ["topic1word3 common2", '"common1 common2" topic0word1', TEXTS[3]]
    pl.DataFrame({"id": ["a", "b", "c"], "text": queries}).write_csv("queries.csv")
    assert command("index", "-o", "same.index", on=copy)[0] == 0
    asked = "search", "--queries", "queries.csv", "--by", by, "--json"
    first, *others = command(*asked, on=copy), command(*asked, "--in", "same.parquet"), command(*asked, on="same.index")
    assert listed(first, "query") == sorted("abc" * 10)
    for other in others:
        assert listed(other, "score") == pytest.approx(listed(first, "score"), abs=1e-4)
        assert all(listed(other, key) == listed(first, key) for key in ("id", "snippet"))


def test_many_queries_make_a_table_or_a_trec_run(command):
    pl.DataFrame({"id": ["d1", "=d2"], "text": ["a printer", "=cmd() password"]}).write_csv("few.csv")
    pl.DataFrame({"_id": ["q1", "q2", "q3"], "text": ["printers", "pasword", "?"]}).write_ndjson("queries.jsonl")
    asked = "search", "--queries", "queries.jsonl", "--in", "few.csv"
    assert "1 of 3 queries found nothing" in command(*asked, "-o", "run.trec")[2]
    assert command(*asked, "--trec")[1] == Path("run.trec").read_text()
    assert [found[:2] for found in ir_measures.read_trec_run("run.trec")] == [("q1", "d1"), ("q2", "=d2")]
    assert command(*asked, "-o", "out.parquet")[0] == command(*asked, "-o", "out.csv")[0] == 0
    columns = "query", "rank", "id", "snippet"
    assert pl.read_parquet("out.parquet")[columns].row(1) == ("q2", 1, "=d2", "=cmd() **password**")
    assert pl.read_csv("out.csv")[columns].row(1) == ("q2", 1, "'=d2", "'=cmd() **password**")
    assert "read as 'password'" in command("search", "pasword", "--in", "few.csv")[2]


def test_an_index_takes_more_files_and_gives_documents_up(command):
    pl.DataFrame({"id": ["T1", "T2"], "text": ["printer", "login"], "label": ["a", "b"]}).write_csv("one.csv")
    pl.DataFrame({"id": ["T2", "T3"], "text": ["printer too", "refund"], "label": ["b", "b"]}).write_csv("two.csv")
    assert command("index", "one.csv", "-o", "t.index")[0] == 0
    assert "Added 1 documents, replaced 1 and removed 0" in command("index", "two.csv", "-o", "t.index")[2]
    assert listed(command("search", "printer", "--json", on="t.index"), "id") == ["T1", "T2"]
    assert listed(command("search", "printer", "--json", "--only", "b", on="t.index"), "id") == ["T2"]
    assert "'T9'. Nothing was changed" in command("index", "--remove", "T1", "T9", on="t.index")[2]
    assert "the id 'twice'" in command("index", "new.csv", "--remove", "T1", on="t.index")[2]
    assert "t.index has 2" in command("index", "--remove", "T1", "-o", "t.index")[2]
    assert listed(command("search", "printer", "--json", on="t.index"), "id") == ["T2"]
    assert "no rows" in command("search", "--row", 1, on="t.index")[2]


def test_an_index_reads_later_files_by_the_columns_of_its_first(command):
    for name in "first", "later":
        pl.DataFrame({"ref": [name], "Details": ["printer"], "text": ["see above"]}).write_csv(f"{name}.csv")
    assert command("index", "first.csv", "-o", "t.index", "--text", "Details", "--id", "ref")[0] == 0
    assert command("index", "later.csv", on="t.index")[0] == 0
    assert sorted(listed(command("search", "printer", "--json", on="t.index"), "id")) == ["first", "later"]


def test_files_without_ids_never_replace_each_other_and_a_private_one_closes_the_index(command):
    for name in "first", "second":
        Path(f"{name}.txt").write_text(f"{name} printer\n{name} login\n")
    Path("second.txt").chmod(0o600)
    assert command("index", "first.txt", "-o", "t.index")[0] == command("index", "second.txt", on="t.index")[0] == 0
    assert listed(command("search", "login", "--json", on="t.index"), "id") in (["2", "4"], ["4", "2"])
    assert command("search", "login", "-o", "found.csv", on="t.index")[0] == 0
    assert not any(Path(name).stat().st_mode & 0o077 for name in ("t.index", "t.index/index.sqlite", "found.csv"))


def test_a_run_whose_splits_share_an_id_is_indexed_by_rows(command):
    assert "rows as ids" in command("index", "-o", "t.index")[2]
    assert "replaced 63" in command("index", "-o", "t.index")[2]
    assert listed(command("search", "--like", 63, "-k", 1, "--json", on="t.index"), "id") == ["2"]


def test_a_label_is_found_however_each_file_spells_it(command):
    for name, label in ("a", "Billing"), ("b", "billing."), ("c", "billings"):
        Path(f"{name}.csv").write_text(f"id,text,label\n{name},common1 refund,{label}\n")
    assert command("index", "a.csv", "b.csv", "c.csv", "-o", "t.index")[0] == 0
    for files in [], ["--in", "a.csv", "--in", "b.csv", "--in", "c.csv"]:
        found = command("search", "refund", "--only", "BILLING", "--json", *files, on="t.index")
        assert sorted(listed(found, "id")) == ["a", "b"]


@pytest.mark.parametrize("option", ["--by=words", "-k1", "--exact"])
def test_a_query_with_a_leading_dash_may_follow_an_option(command, option):
    assert listed(command("search", "--json", option, "-hostile"), "row")[0] == 62


def test_a_folder_that_is_refused_as_an_index_keeps_its_modes(command):
    docvecs.Index.create("other.index", small_model())
    Path("shared").mkdir()
    Path("shared/notes.txt").touch()
    Path("private.txt").write_text("printer\n")
    Path("private.txt").chmod(0o600)
    assert command("index", "private.txt", "-o", "private.index")[0] == 0
    assert not any(path.stat().st_mode & 0o077 for path in Path("private.index").rglob("*"))
    modes = {path: path.stat().st_mode for path in Path().rglob("*")}
    for folder in "shared", "other.index":
        assert command("index", "private.txt", "-o", folder)[0] == 2
    with pytest.raises(docvecs.DocvecsError, match="exists already"):
        docvecs.Index.open("private.index").rebuild("shared", small_model())
    assert {path: path.stat().st_mode for path in modes} == modes


def test_a_failed_call_leaves_an_empty_folder_and_an_empty_index_as_they_were(command):
    assert command("index", "-o", "new/folders/own.index")[0] == 0
    docvecs.Index.create("empty.index", docvecs.load("new/folders/own.index"))
    Path("empty").mkdir()
    Path("new.csv").chmod(0o600)
    before = set(Path().rglob("*")), Path("empty").stat()
    for folder in "empty", "empty.index":
        assert "the id 'twice'" in command("index", "new.csv", "-o", folder)[2]
    assert set(Path().rglob("*")) == before[0] and Path("empty").stat().st_mode == before[1].st_mode


@pytest.mark.parametrize(("ids", "status", "kept"), [("ab", 0, ["theirs", "a", "b"]), ("aa", 2, ["theirs"])])
def test_an_index_that_another_command_made_meanwhile_is_kept(command, run, monkeypatch, ids, status, kept):
    def add_after_the_other(changes, documents):
        monkeypatch.setattr(Changes, "add", add)
        docvecs.Index.create("t.index", docvecs.load(run)).add(["common1"], ["theirs"])
        add(changes, documents)

    add = Changes.add
    monkeypatch.setattr(Changes, "add", add_after_the_other)
    pl.DataFrame({"id": list(ids), "text": TEXTS[:2]}).write_csv("new.csv")
    assert command("index", "new.csv", "-o", "t.index")[0] == status
    assert [document.id for document in docvecs.Index.open("t.index").stream()] == kept
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "t.index"]


def test_no_output_replaces_a_file_that_an_index_or_its_run_read(command, run):
    shutil.copy(run.parent / "train.parquet", "moved.parquet")
    Path("added.csv").write_text("id,text\nT1,common1 printer\n")
    assert command("index", "added.csv", "-o", "t.index")[0] == command("index", "t.index", "-o", "next.index")[0] == 0
    docvecs.Index.create("python.index", docvecs.load(run)).add(["common1"])
    docvecs.Index.open("t.index").rebuild("rebuilt.index", small_model())
    Path("added.csv").write_text("edited since")
    outputs = [run.parent / "train.parquet", "moved.parquet", "added.csv"]
    for index in "t", "next", "rebuilt", "python":
        for output in outputs:
            assert "destroy an input" in command("search", "common1", "-o", output, on=f"{index}.index")[2]
    assert "destroy an input" in command("encode", "new.csv", "-o", "added.csv", on="t.index/model")[2]


@pytest.mark.parametrize(
    "line",
    [
        *(f"encode new.csv -o out.{suffix}" for suffix in ("parquet", "npy", "csv", "tsv", "jsonl")),
        *(f"search common1 --in new.csv -o out.{suffix}" for suffix in ("parquet", "csv", "tsv", "jsonl", "trec")),
        *(f"words -o out.{suffix}" for suffix in ("txt", "bin")),
    ],
)
def test_a_model_outside_its_run_replaces_only_earlier_outputs(command, run, line):
    model, output = shutil.copytree(run / "model", "model"), Path(line.split()[-1])
    output.touch()  # as mktemp leaves it
    assert command(*line.split(), on=model)[0] == command(*line.split(), on=model)[0] == 0
    assert output.stat().st_size
    own = pl.DataFrame({"id": ["1"], "vector": [0.5], "text": ["my only copy"]})
    {".parquet": own.write_parquet, ".jsonl": own.write_ndjson}.get(output.suffix, own.write_csv)(output)
    for content in output.read_bytes(), b"\nafter a blank line", b"PAR1 cut off", b"{ no JSON":
        output.write_bytes(content)
        status, _, message = command(*line.split(), on=model)
        assert status == 2 and "might destroy an input" in message and output.read_bytes() == content


def test_an_index_is_built_again_for_another_model(command):
    docvecs.Index.create("old.index", small_model()).add(TEXTS[:9])
    assert "made with another model" in command("index", "new.csv", "-o", "old.index")[2]
    assert command("index", "old.index", "-o", "new.index")[0] == 0
    assert len(index := docvecs.Index.open("new.index")) == 9 and index.model.name == "lsi"


def test_users_text_cannot_steer_the_terminal(command):
    table, as_json = (command("search", "hostile", "-k", 1, *form) for form in ([], ["--json"]))
    assert table[1].replace("\n", "").isprintable() and as_json[1].replace("\n", "").isprintable()
    assert table[1].count("\n") == 2 and "**hostile**" in table[1] and "text with café 東京" in table[1]
    assert listed(as_json, "id") == IDS[-1:]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("search unheard", 1, "the query has no word"),
        ("search --like 060", 1, "that document has no word"),
        ("search --like 000", 2, "rows 1 in train, 63 in test. Choose one with --row"),
        ("search --like twice --in new.csv", 2, "rows 3, 5. Choose one with --row"),
        ("search --like 0", 2, "No document has the id '0'"),
        ("search --like 0 --in new.csv", 2, "No document has the id '0'"),
        ("search --row 64", 2, "no row 64"),
        ("search --row 99999999999999999999", 2, "no row 9"),
        ("search unheard --by words", 1, "no word that is in any document"),
        ("search common1 --only billing", 1, "has the label 'billing'"),
        ("search --queries new.csv", 2, "several queries have the id 'twice'"),
        ("search common1 -o out.xlsx", 2, "must end in"),
        ("search common1 --in new.csv -o new.csv", 2, "would destroy an input"),
        ("search hostile --trec", 2, "cannot hold the id"),
        ("index new.csv", 2, "with -o"),
        ("index missing.csv -o new.index", 2, "no such file"),
        ("index new.csv -o new.index", 2, "the id 'twice'"),
        ("index new.csv -o new/folders/new.index", 2, "the id 'twice'"),
        ("index new.csv -o .", 2, "exists already"),
        ("index --remove 007 -o new.index", 2, "does not exist"),
        ("search common1 --label billing", 2, "use --only"),
        ("search --id 007", 2, "use --like"),
        ("search", 2, "give one of"),
        ("search common1 --like 001", 2, "give one of"),
        ("search common1 -k 0", 2, "above 0"),
        ("encode missing.csv -o out.npy", 2, "no such file"),
        ("encode ~missing.csv -o out.npy", 2, "no such file"),
        ("encode new.csv -o out.xlsx", 2, "must end in"),
        ("encode new.csv -o out.npy --text body", 2, "with --text NAME"),
        ("words hostil", 1, "Did you mean 'hostile'"),
        ("words common1,common2", 1, "does not know"),
        ("words common1 --table local", 2, "Choose from: global"),
        ("words -o out.csv", 2, "must end in"),
        ("words", 2, "give one of"),
    ],
)
def test_failures_name_their_cause(command, tmp_path, arguments, status, cause):
    result = command(*arguments.split())
    assert result[:2] == (status, "") and cause in result[2]
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_file_without_documents_gets_no_themes(command):
    Path("empty.csv").write_text("id,text\n")
    status, _, message = command("themes", "--assign", "empty.csv", "-o", "out.csv")
    assert status == 1 and "empty.csv has no documents" in message and not Path("out.csv").exists()


def test_nothing_found_is_an_empty_json_list(command):
    assert command("search", "", "--json")[:2] == (1, "[]\n")


def test_damaged_documents_are_named(command, run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "copy")
    (copy / "documents.parquet").write_bytes((run / "documents.parquet").read_bytes()[:-50])
    for query in ["common1"], ["--like", "001"]:
        status, _, message = command("search", *query, on=copy)
        assert status == 2 and "documents.parquet is missing or damaged" in message


@pytest.mark.parametrize("name", ["words.txt", "words.bin"])
def test_gensim_reads_the_export_and_finds_the_same_neighbours(command, run, name):
    gensim, model = pytest.importorskip("gensim"), docvecs.load(run)
    assert command("words", "-o", name)[0] == 0
    exported = gensim.models.KeyedVectors.load_word2vec_format(name, binary=name.endswith(".bin"))
    assert exported.index_to_key == model.words and np.array_equal(exported.vectors, model.word_tables["global"])
    words, scores = zip(*exported.most_similar("topic1word3", topn=4), strict=True)
    result = command("words", "Topic1Word3", "-k", 4, "--json")
    assert listed(result, "word") == list(words) and listed(result, "score") == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize(("typed", "word"), [("CAFE\u0301", "café"), ("東京", "東京")])
def test_a_word_is_found_as_typed(command, run, typed, word):
    others = listed(command("words", typed, "-k", 1000, "--json"), "word")
    assert set(docvecs.load(run).words) - set(others) == {word}


LIGHT = """
import contextlib, sys
import docvecs
from docvecs.cli import main

def without(*names):
    assert not set(names) & set(sys.modules), set(names) & set(sys.modules)

for command in [], ["encode"], ["search"], ["index"], ["words"]:
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
without("torch", "polars", "numpy")
run = sys.argv[1]
main(["search", run, "--like", "001"])
without("torch")
docvecs.load(run).encode(["common1"])
main(["search", run, "hostile"])
main(["search", run, "common1", "--in", "new.csv"])
main(["encode", run, "new.csv", "-o", "new.npy"])
main(["words", run, "common1"])
without("torch", "pytorch_lightning", "lightning_fabric", "hydra", "omegaconf", "wandb", "sklearn")
"""


@pytest.mark.usefixtures("command")
def test_using_a_model_imports_no_training_stack(run, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")  # as in a terminal that cannot show every script
    done = subprocess.run([sys.executable, "-c", LIGHT, run], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("usage: docvecs") == 5 and "caf\\xe9" in done.stdout
