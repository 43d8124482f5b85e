"""Copies of RCV1 that are unpacked or incomplete."""

import gzip

import polars as pl
import pytest

from docvecs.config.composing import build, compose, plain
from docvecs.errors import DocvecsError


def test_an_unpacked_copy_is_read_only_if_it_is_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCVECS_DATA", str(tmp_path))
    (tmp_path / "rcv1-v2.topics.qrels.gz").write_bytes(gzip.compress(b"E11 7 1\nGCAT 8 1\nGCAT 9 1\n"))
    for day, number in (19970101, 7), (19970101, 8), (19970102, 9):
        (article := tmp_path / f"rcv1/{day}/{number}newsML.xml").parent.mkdir(parents=True, exist_ok=True)
        article.write_text(f"<newsitem><headline>Story {number}</headline></newsitem>")
    corpus = build(plain(compose(["data=rcv1", "data.test_size=1"])), "data")
    assert pl.concat(corpus.read()).select("text", "labels").rows() == [
        ("Story 7", ["E11"]),
        ("Story 8", ["GCAT"]),
        ("Story 9", ["GCAT"]),
    ]
    article.unlink()
    with pytest.raises(DocvecsError, match="lacks 1 of the 3 articles"):
        list(corpus.read())
