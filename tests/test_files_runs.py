"""What a run remembers of its files, and what it never reads."""

from pathlib import Path

import numpy as np
import polars as pl
from planted import planted
from runs import command, workplace  # noqa: F401

import docvecs
from docvecs.files.reading import open_documents

# ruff: noqa: F811

TEXTS = planted(60)[0]
TRAIN = "train data=files model=lsi model.dim=4 logger=none callbacks=none"


def encoded(command, options=""):
    command(f"encode run new.csv -o new.npy {options}")
    return np.load("new.npy")


def test_a_run_remembers_the_column_that_it_found(command):
    pl.DataFrame({"Notes": TEXTS}).write_csv("old.csv")
    pl.DataFrame({"Comment": TEXTS[::-1], "Notes": TEXTS}).write_csv("new.csv")
    command(f"{TRAIN} data.path=old.csv out=run")
    np.testing.assert_allclose(encoded(command), docvecs.load("run").encode(TEXTS), atol=1e-6)

    for name in ("v.parquet", "v.csv", "v.jsonl"):
        command(f"encode run new.csv -o {name}")
        assert "holds vectors" in command("search run", TEXTS[0], "--in", name, status=2).err


def test_several_text_columns_are_joined_and_remembered(command):
    subjects, bodies = ["", *TEXTS[1:30]], TEXTS[30:]
    pl.DataFrame({"body": bodies, "subject": subjects}).write_csv("new.csv")
    command(f"{TRAIN} data.path=new.csv data.text=[subject,body] out=run")
    texts = [f"{subject}\n{body}".strip() for subject, body in zip(subjects, bodies, strict=True)]
    model = docvecs.load("run")
    np.testing.assert_allclose(encoded(command), model.encode(texts), atol=1e-6)
    np.testing.assert_allclose(encoded(command, "--text subject --text body"), model.encode(texts), atol=1e-6)
    np.testing.assert_allclose(encoded(command, "--text body"), model.encode(bodies), atol=1e-6)

    pl.DataFrame({"subject": subjects, "text": bodies}).write_csv("new.csv")
    assert "no column is named 'body'" in command("encode run new.csv -o new.npy", status=2).err


def test_runs_and_outputs_in_a_folder_are_not_input(command):
    (folder := Path("in")).mkdir()
    for number, text in enumerate(TEXTS):
        (folder / f"{number}.txt").write_text(text)
    before = open_documents(folder).paths
    command(f"{TRAIN} data.path=in out=in/run")
    Path("in/run/events.log").write_text("a dashboard's own words")
    for line in ("words in/run -o in/w.txt", "compare in/run -o in/c.html -o in/c.md", "themes in/run -o in/t.html"):
        command(line)
    assert open_documents(folder).paths == before

    Path("in/run/metrics.json").unlink()  # as if it had been stopped
    command("train resume=in/run")
    assert pl.read_parquet("in/run/documents.parquet").height == len(TEXTS)


def test_a_run_that_has_only_claimed_its_folder_is_not_input():
    Path("in/run").mkdir(parents=True)
    Path("in/a.txt").write_text("one")
    before = open_documents(Path("in")).summary
    Path("in/run/config.yaml").write_text("data:\n  _target_: docvecs.data.files.Files\n")
    assert open_documents(Path("in")).summary == before
    Path("in/run/config.yaml").write_text("another: program's\n")
    assert "skipped 1" in open_documents(Path("in")).summary
