"""The public corpora: their counts, and damaged copies."""

import gzip
import io
import os
import tarfile
import zipfile

import numpy as np
import pytest

from docvecs import DocvecsError
from docvecs.config.composing import build, compose, plain
from docvecs.data.cache import cache_root

needs_corpora = pytest.mark.skipif(not os.environ.get("DOCVECS_DATA"), reason="DOCVECS_DATA is not set")


def opened(name, *overrides):
    corpus = build(plain(compose([f"data={name}", *overrides])), "data")
    corpus.open(cache_root())
    return corpus


@needs_corpora
@pytest.mark.parametrize(
    ("name", "train", "test", "labels", "words"),
    [
        ("r8", 5_449, 2_165, 8, 14_477),  # the MLDV paper's Table 1
        ("webkb", 2_752, 1_370, 4, 7_235),
        ("20ng", 11_314, 7_532, 20, 2_000),
        ("reuters", 7_770, 3_019, 90, 10_000),
        ("imdb", 75_000, 25_000, 2, 10_000),
        ("sst", 9_645, 2_210, 5, pytest.approx(17_969, rel=0.03)),
        ("20ng_stemmed", *(pytest.approx(n, rel=0.01) for n in (11_218, 7_459)), 20, pytest.approx(7_298, rel=0.03)),
    ],
)
def test_published_counts(name, train, test, labels, words):
    corpus = opened(name)
    found = len(corpus.train_rows), len(corpus.test_rows), len(corpus.label_names), len(corpus.vocabulary)
    assert found == (train, test, labels, words)


def test_the_demo_needs_no_files_and_only_stopping_holds_documents_out(monkeypatch):
    monkeypatch.delenv("DOCVECS_DATA", raising=False)
    corpus = opened("demo")
    assert len(corpus.label_names) == 13 and 1_100 < len(corpus.documents) < 1_500
    assert np.isin(corpus.val_rows, corpus.train_rows).all()
    assert len(corpus.training_set(hold_out=False).documents) == len(corpus.train_rows)
    assert len(corpus.training_set(hold_out=True).documents) == len(corpus.train_rows) - len(corpus.val_rows)


def write_tar(path, files):
    with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


POSTS = {
    f"20news-bydate-{split}/{group}/{number}": f"From: sender\n\n> quoted\nabout {group} caf\xe9".encode("latin-1")
    for split in ("train", "test")
    for group in ("space", "autos")
    for number in range(3)
}


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: data[:-6] + b"\0" * 6, lambda data: b""])
def test_a_damaged_archive_is_named(tmp_path, monkeypatch, damage):
    archive = write_tar(tmp_path / "20news-bydate.tar.gz", POSTS)
    archive.write_bytes(damage(archive.read_bytes()))
    monkeypatch.setenv("DOCVECS_DATA", str(tmp_path))
    with pytest.raises(DocvecsError, match=r"20news-bydate\.tar\.gz is damaged"):
        opened("20ng")


def test_boilerplate_is_a_few_passages_of_training_posts_dealt_to_every_group(tmp_path, monkeypatch):
    def body(split, number):
        return " ".join(f"{split}{number}word{place}" for place in range(25))

    posts = {
        f"20news-bydate-{split}/group{number % 2}/{number}": f"From: sender\n\n{body(split, number)}".encode()
        for split in ("train", "test")
        for number in range(20)
    }
    write_tar(tmp_path / "20news-bydate.tar.gz", posts)
    monkeypatch.setenv("DOCVECS_DATA", str(tmp_path))
    noisy = opened("20ng", "data.boilerplate=2").table().collect()["text"]
    monkeypatch.delattr("docvecs.data.newsgroups._passages")  # the plain corpus spends nothing on them
    plain = opened("20ng").table().collect()["text"]
    endings = [longer.removeprefix(text).strip() for text, longer in zip(plain, noisy, strict=True)]
    assert len(set(endings[:10])) == len(set(endings[10:20])) == len(set(endings)) == 2
    assert set(endings) < {" ".join(body("train", number).split()[:20]) for number in range(20)}


def article(number):
    return f"""<?xml version="1.0" encoding="iso-8859-1" ?>
<newsitem itemid="{number}"><title>UK: title</title><headline>Story {number}</headline>
<text><p>Caf\xe9s &amp; bars</p><p>closed</p></text>
<metadata><codes class="bip:topics:1.0"><code code="WRONG"/></codes></metadata></newsitem>""".encode("latin-1")


@pytest.mark.parametrize("layout", ["zips", "tar"])
def test_rcv1_in_both_layouts(tmp_path, monkeypatch, layout):
    days = {"19960820": [2286, 2287], "19960821": [3001, 3002]}
    if layout == "tar":
        files = {f"rcv1/{day}/{number}newsML.xml": article(number) for day in days for number in days[day]}
        write_tar(tmp_path / "rcv1.tar.xz", files)
    for day in days if layout == "zips" else []:
        with zipfile.ZipFile(tmp_path / f"{day}.zip", "w") as archive:
            for number in days[day]:
                archive.writestr(f"{number}newsML.xml", article(number))
    topics = b"E11 2286 1\nECAT 2286 1\nGCAT 3001 1\nECAT 3002 1\n"  # 2287 is not in version 2
    (tmp_path / "rcv1-v2.topics.qrels.gz").write_bytes(gzip.compress(topics))
    monkeypatch.setenv("DOCVECS_DATA", str(tmp_path))
    corpus = opened("rcv1", "data.test_size=1")
    assert corpus.table().collect().drop("split").rows() == [
        (f"{number}", f"Story {number}\nCafés & bars\nclosed", labels)
        for number, labels in [(2286, ["E11", "ECAT"]), (3001, ["GCAT"]), (3002, ["ECAT"])]
    ]
    assert len(corpus.test_rows) == 1


def test_without_rcv1_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCVECS_DATA", str(tmp_path))
    with pytest.raises(DocvecsError, match="request it from NIST"):
        opened("rcv1")
