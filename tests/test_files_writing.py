import csv
import json

import numpy as np
import polars as pl
import pytest

from docvecs.errors import DocvecsError
from docvecs.files.writing import write_vectors

SUFFIXES = [".parquet", ".npy", ".csv", ".tsv", ".jsonl"]
IDS = ["007", "1.10", "NA", "-5", "", 'a "b",\tc\nd', "é"]
RANDOM = np.random.default_rng(0)
VECTORS = (RANDOM.normal(size=(7, 3)) * 10.0 ** RANDOM.integers(-30, 30, (7, 3))).astype(np.float32)


def batches(ids=IDS):
    for part in (slice(0, 3), slice(3, 3), slice(3, 4), slice(4, None)):
        yield pl.Series(ids[part], dtype=pl.String), VECTORS[part]


def read_back(path):
    def records(path):
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]

    if path.suffix == ".npy":
        return [row["id"] for row in records(path.with_suffix(".ids.jsonl"))], np.load(path)
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path, glob=False)
        assert frame.schema == {"id": pl.String, "vector": pl.Array(pl.Float32, 3)}
        return frame["id"].to_list(), frame["vector"].to_numpy()
    if path.suffix == ".jsonl":
        rows = [[row["id"], *row["vector"]] for row in records(path)]
    else:
        with path.open(newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t")
        assert header == ["id", "v0", "v1", "v2"]
    return [row[0] for row in rows], np.array([row[1:] for row in rows], np.float32).reshape(-1, 3)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_ids_and_vectors_come_back_exactly(tmp_path, suffix):
    path = tmp_path / "Données [1]" / f"out, *{suffix}"
    path.parent.mkdir()
    assert write_vectors(path, batches(), 3) == 7
    ids, vectors = read_back(path)
    assert ids == IDS
    np.testing.assert_array_equal(vectors, VECTORS, strict=True)
    assert len(list(path.parent.iterdir())) == 1 + (suffix == ".npy")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_rows_give_a_valid_file(tmp_path, suffix):
    assert write_vectors(tmp_path / f"out{suffix}", [], 3) == 0
    ids, vectors = read_back(tmp_path / f"out{suffix}")
    assert (ids, vectors.shape) == ([], (0, 3))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_old_file(tmp_path, suffix):
    def failing():
        yield from batches()
        raise KeyboardInterrupt

    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_vectors(path, failing(), 3)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "cause"), [("out.xlsx", "must end in"), ("no/out.csv", "no folder")])
def test_a_bad_path_is_refused_before_any_work(tmp_path, name, cause):
    stream = batches()
    with pytest.raises(DocvecsError, match=cause):
        write_vectors(tmp_path / name, stream, 3)
    assert next(stream)[0].to_list() == IDS[:3]


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "a;=1+1"])
def test_an_id_that_would_run_as_a_formula_is_refused(tmp_path, suffix, formula):
    ids = [*IDS[:-1], formula]
    with pytest.raises(DocvecsError, match=r"formula.*\.parquet"):
        write_vectors(tmp_path / f"out{suffix}", batches(ids), 3)
    assert not list(tmp_path.iterdir())
    write_vectors(tmp_path / "out.parquet", batches(ids), 3)
    assert read_back(tmp_path / "out.parquet")[0] == ids
