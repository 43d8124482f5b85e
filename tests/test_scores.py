"""What the evaluation callbacks make of a corpus's labels and queries."""

import json
import shutil
from pathlib import Path

import ir_measures
import numpy as np
import polars as pl
import pytest
from planted import planted
from runs import DATA, command, scores, vectors, workplace  # noqa: F401
from sklearn.metrics import ndcg_score
from sklearn.metrics.pairwise import cosine_similarity

import docvecs
from docvecs.data import corpus

# ruff: noqa: F811

LSI = "train model=lsi model.dim=8 logger=none"
BEIR = f"{LSI} data=beir data.path=beir"


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_judgements(split, judgements, header="query-id\tcorpus-id\tscore\n"):
    Path(f"beir/qrels/{split}.tsv").write_text(header + "".join("\t".join(map(str, row)) + "\n" for row in judgements))


def write_beir():
    """Queries and documents are numbered alike, as in many collections. Returns the queries and the judgements."""
    Path("beir/qrels").mkdir(parents=True)
    texts, _ = planted(160)
    documents = [{"_id": n, "title": f"topic{n % 4}word{n % 25}", "text": text} for n, text in enumerate(texts)]
    queries = {str(n): f"onlyinqueries topic{n % 4}word{n} common{n}" for n in range(12)}
    judgements = [(str(query), str(row), row % 3) for query in range(8) for row in range(query % 4, 160, 4)]
    write_lines("beir/corpus.jsonl", documents)
    write_lines("beir/queries.jsonl", [{"_id": key, "text": text, "metadata": {}} for key, text in queries.items()])
    write_judgements("test", judgements := [*judgements, ("0", "lost", 1)])
    return queries, judgements


def table(run, name):
    return pl.read_parquet(f"{run}/tables/{name}.parquet")


def test_a_run_has_the_scores_by_label(command):
    assert "five-shot" in command(f"{LSI} {DATA} out=run").out
    found = scores("run")
    assert [found[f"{split}/{name}"] for split in ("val", "test") for name in ("five_shot", "v_measure")] == [1] * 4
    for name in "map", "accuracy", "five_shot", "halves":
        assert table("run", f"test_{name}_by_document")["score"].mean() == pytest.approx(found[f"test/{name}"])


def test_a_collection_scores_as_in_trec_eval_and_again_without_its_files(command):
    queries, judgements = write_beir()
    assert "1 judgements" in command(f"{BEIR} out=run").err
    model, documents = docvecs.load("run"), vectors("run")
    similarities = cosine_similarity(model.encode(queries.values()), documents)
    run = {key: {str(row): float(value) for row, value in enumerate(similarities[int(key)])} for key in queries}
    measures = {"ndcg_at_10": ir_measures.nDCG @ 10, "recall_at_100": ir_measures.R @ 100}
    expected = ir_measures.calc_aggregate(measures.values(), [ir_measures.Qrel(*row) for row in judgements], run)
    assert {measure: scores("run")[f"test/{key}"] for key, measure in measures.items()} == pytest.approx(expected)
    assert len(documents) == 160 and "onlyinqueries" not in model.words

    shutil.rmtree("beir")
    command("evaluate run=run out=again")
    assert scores("again") == scores("run")


def test_validation_never_uses_the_test_queries(command):
    _, judgements = write_beir()
    assert "16 titles" in command(f"{BEIR} test=false out=titles").err
    assert "val/ndcg_at_10" in scores("titles") and not any(key.startswith("test/") for key in scores("titles"))

    write_judgements("train", [("9", "1", 1), ("8", "0", 1), judgements[1]], header="")
    command(f"{BEIR} out=judged")
    asked = table("judged", "queries")["id"].gather(table("judged", "val_ndcg_at_10_by_document")["row"])
    assert asked.to_list() == ["8", "9"]
    assert len({json.loads(Path(run, "run.json").read_text())["corpus"] for run in ("titles", "judged")}) == 2


def test_a_title_searches_for_its_text_without_the_title(command):
    write_beir()
    texts, _ = planted(160)
    rows = [{"_id": n, "title": f"common{n % 30}", "text": f"common{n % 30} {text}"} for n, text in enumerate(texts)]
    write_lines("beir/corpus.jsonl", rows)
    command(f"{BEIR} out=run")
    chosen = [int(key) for key in table("run", "queries").filter(split="val")["id"]]
    model, documents = docvecs.load("run"), vectors("run")
    documents[chosen] = model.encode([texts[n] for n in chosen])
    cosines = cosine_similarity(model.encode([rows[n]["title"] for n in chosen]), documents)
    answers = np.eye(160)[chosen]
    assert scores("run")["val/ndcg_at_10"] == pytest.approx(ndcg_score(answers, cosines, k=10))


def test_a_query_that_is_also_a_document_does_not_find_itself(command):
    write_beir()
    write_lines("beir/corpus.jsonl", [{"_id": n, "text": f"own{n} pair{n // 2}"} for n in range(8)])
    write_lines("beir/queries.jsonl", [{"_id": 0, "text": "own0 pair0"}])
    write_judgements("test", [(0, 1, 1)])
    command(f"{BEIR} out=run")
    assert scores("run")["test/ndcg_at_10"] == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("qrels/test.tsv", None, "test.tsv is missing"),
        ("qrels/test.tsv", "0 0 1\n", "test.tsv"),
        ("qrels/test.tsv", "0\t0\t1\n0\t1\thigh\n", "a whole grade"),
        ("qrels/test.tsv", "99\t0\t1\n", "the query '99'"),
        ("qrels/test.tsv", "0\td0\t1\n", "none of the documents"),
        ("corpus.jsonl", '{"id": "1", "text": "a"}\n', "has no _id"),
        ("corpus.jsonl", '{"_id": "1", "contents": "a"}\n', "has no text"),
        ("corpus.jsonl", '{"_id": "1", "text": "a"}\n' * 2, "'1' more than once"),
        ("queries.jsonl", '{"_id": "1", "te', "Cannot read"),
    ],
)
def test_a_faulty_collection_is_refused_with_its_cause(command, name, content, message):
    write_beir()
    Path("beir", name).unlink() if content is None else Path("beir", name).write_text(content)
    assert message in command(f"{BEIR} out=run", status=2).err


def write_tags(tags):
    texts = [f"word{n % 4} word{n % 4 + 4} other{n % 7}" for n in range(len(tags))]
    pl.DataFrame({"text": texts, "label": tags}).write_csv("tags.csv")


def test_only_the_commonest_labels_are_classes(command, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_CLASSES", 4)
    write_tags([f"rare{n}" if n % 5 == 0 else f"topic{n % 4}" for n in range(400)])
    assert "the commonest 4 are on 320 documents" in command(f"{LSI} data=files data.path=tags.csv out=run").err
    assert scores("run")["val/accuracy"] == scores("run")["val/five_shot"] == 1 > scores("run")["val/map"]


def test_labels_that_are_more_like_ids_cost_no_square(command):
    write_tags([f"tag{n // 2}" for n in range(8_000)])
    assert "are left out" in command(f"{LSI} data=files data.path=tags.csv out=run").err
    assert {key for key in scores("run") if not key.startswith("data/")} == {"val/map", "val/precision_at_10"}
