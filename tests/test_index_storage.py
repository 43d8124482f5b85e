"""An index under changes, kills, a full disk and other processes."""

import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import threading
import time
from contextlib import closing
from itertools import count

import numpy as np
import pytest
from small_index import LABELS, SAVED, TEXTS, small_model

import docvecs
from docvecs import DocvecsError, Index
from docvecs.index import changes, database, snapshot
from docvecs.index.collection import Document

MODEL = small_model()
FORK = multiprocessing.get_context("fork")


@pytest.fixture
def index(tmp_path):
    return Index.create(tmp_path / "my index?#%", MODEL)


def everything(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def results(index, queries, **options):
    return [[(hit.id, hit.text, round(hit.score, 4)) for hit in hits] for hits in index.search(queries, **options)]


@pytest.mark.parametrize("seed", range(4))
def test_any_history_gives_the_results_of_a_fresh_index(index, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(changes, "BLOCK_DOCUMENTS", 16)
    rng, held = random.Random(seed), {}
    rare = ["printer", "printers", "printing", "painter", "ERR-1234", "ERR 1234 5", "東京", ""]
    queries = ["common3 topic1word2", "printer", "prniter topic0word1", "err-1234", '"common1 common2"', "東京"]
    for step in range(24):
        names = rng.sample(range(60), rng.choice([1, 3, 40]))
        if rng.random() < 0.4:
            assert index.remove(names) == sum(held.pop(name, None) is not None for name in names)
        else:  # few enough texts that some are equal
            new = {name: (rng.choice(["", *TEXTS[:20]]) + " " + rng.choice(rare), rng.choice("ab")) for name in names}
            index.add([text for text, _ in new.values()], new, [label for _, label in new.values()])
            held |= new
        for _ in range(step % 3):  # so that it has something in memory to forget
            index.search("common1")
        if step % 6 == 5:
            fresh, names = Index.create(tmp_path / str(step), MODEL), sorted(held)
            fresh.add([held[name][0] for name in names], names, [held[name][1] for name in names])
            assert len(index) == len(held)
            for options in {}, {"by": "words"}, {"by": "meaning"}, {"labels": "a"}:
                assert results(index, queries, **options) == results(fresh, queries, **options)


def test_removed_and_replaced_texts_leave_no_trace(index):
    """Enough churn that SQLite moves rows between pages, with a reader that keeps its log alive."""
    rng, held, gone, numbers = random.Random(0), {}, set(), count()
    with closing(sqlite3.connect(index.path / "index.sqlite")) as reader:
        reader.execute("SELECT * FROM settings").fetchall()
        for _ in range(12):
            names = [*rng.sample(sorted(held), len(held) // 20), *(next(numbers) for _ in range(400))]
            gone |= {held[name] for name in names if name in held}
            held |= {name: f"zq{rng.getrandbits(40):010x}" for name in names}
            index.add([f"{held[name]} common1 " * rng.randint(1, 40) for name in names], names)
            index.remove(names := rng.sample(sorted(held), 150))
            gone |= {held.pop(name) for name in names}
        content = everything(index.path).decode("latin-1")
    for spelling in content, content[::-1]:
        assert {f"zq{rest[:10]}" for rest in spelling.split("zq")[1:]} & gone == set()
    assert all(secret in content for secret in list(held.values())[::50])


def test_a_reader_that_lingers_keeps_its_view_and_holds_up_no_write_for_ever(index, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.2)
    monkeypatch.setattr(database.log, "warning", (warnings := []).append)
    index.add(["a zqsecret"], ["a"])
    with index.reading() as earlier:
        index.add(["more"])
        assert not warnings and index.remove("a") == 1 and "removed texts stay" in warnings[0]
        assert earlier.documents(np.array([0]))[0].text == "a zqsecret"
    assert b"zqsecret" not in everything(index.path)


def test_churn_does_not_make_it_grow(index):
    sizes = []
    for _ in range(12):
        index.add(TEXTS, range(len(TEXTS)))
        sizes.append((index.path / "index.sqlite").stat().st_size)
    assert sizes[-1] < 1.2 * sizes[3]


def test_small_adds_are_joined(index):
    for text in TEXTS[:64]:
        index.add([text])
    with index.reading() as seen:
        assert seen.database.execute("SELECT count(*) FROM blocks").fetchone()[0] <= 7


def write_rounds(path, first, done):
    """Each write replaces all of the documents."""
    index = Index.open(path)
    for number in count(first):
        index.add([f"round{number} {text}" for text in TEXTS[:60]], range(60))
        done.value = number


def round_of(index):
    hits = index.search("common1 common2", 100)
    (name,) = {hit.text.split()[0] for hit in hits}
    assert len(hits) == 60
    return int(name.removeprefix("round"))


def test_kills_lose_no_finished_write_and_leave_none_by_half(index):
    index.add([f"round0 {text}" for text in TEXTS[:60]], range(60))
    rng, done = random.Random(0), FORK.RawValue("i", 0)
    for _ in range(20):
        before = done.value
        (writer := FORK.Process(target=write_rounds, args=(index.path, before + 1, done))).start()
        while done.value == before and writer.is_alive():
            assert round_of(index) >= before  # a reader meanwhile
        time.sleep(rng.random() * 0.03)
        writer.kill()
        writer.join()
        assert writer.exitcode == -signal.SIGKILL
        found = round_of(opened := Index.open(index.path))
        assert found - done.value in (0, 1) and len(opened.search(f"round{found}", 100, by="words")) == 60


def in_a_fork(function):
    (child := FORK.Process(target=function)).start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("room", [0, 200_000])
def test_a_full_disk_changes_nothing_and_stops_no_search(index, room):
    index.add(TEXTS[:20])
    before = results(index, ["common1"])

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(DocvecsError, match="make room"):
            index.add(TEXTS * 10)
        assert results(Index.open(index.path), ["common1"]) == before

    in_a_fork(fill)
    assert results(index, ["common1"]) == before and len(index.add(TEXTS)) == len(index) - 20


def test_readers_go_on_during_a_write_and_a_second_writer_waits(index):
    index.add(["first"], ["a"])
    assert index.search("first") == index.search("first") == index.search("first")  # by now from memory
    began, may_end = FORK.Event(), FORK.Event()

    def write_slowly():
        with index.writing() as writing:
            writing.add([Document("b", "second", [])])
            began.set()
            may_end.wait(120)

    (slow := FORK.Process(target=write_slowly)).start()
    assert began.wait(120)
    (second := FORK.Process(target=index.add, args=(["third"], ["b"]))).start()
    with FORK.Pool(1) as pool:
        assert [[hit.id for hit in hits] for hits in pool.map(index.search, ["first", "second"])] == [["a"], []]
    second.join(1.2)
    assert second.is_alive() and len(index) == 1
    may_end.set()
    for writer in slow, second:
        writer.join(120)
    assert (slow.exitcode, second.exitcode) == (0, 0) and index.search("third")[0].id == "b" and len(index) == 2


def test_a_child_that_is_forked_while_a_thread_writes_can_write_too(index):
    began = threading.Event()

    def write_slowly():
        with index.writing() as writing:
            began.set()
            time.sleep(0.2)
            writing.add([Document("a", "first", [])])

    (thread := threading.Thread(target=write_slowly)).start()
    began.wait()
    in_a_fork(lambda: index.add(["second"], ["b"]))
    thread.join()
    assert len(index) == 2


def test_ids_come_back_as_they_were_given(index):
    assert index.add(["one", "two", None], np.array([2, 7, 8])) == [2, 7, 8]
    assert index.add(["three", "four"]) == [1, 3]
    index.add(["seven \ud83d\0 end", "zeros"], ["7", "007"])
    assert [hits[0].id for hits in index.search(["one", "seven", "zeros"])] == [2, "7", "007"]
    assert index.search("end")[0].text == "seven ?\0 end" and index.search("two") == []
    assert index.remove("3") == 1 and index.add(["five"]) == [4] and index.add([]) == [] == index.search([])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda index: index.add("text"), "single string"),
        (lambda index: index.add(["a", "b"], ["x"]), "2 texts but 1 ids"),
        (lambda index: index.add(["a", "b"], "xy"), "list of ids"),
        (lambda index: index.add(["a", "b"], labels=["x"]), "2 texts but 1 labels"),
        (lambda index: index.add(["a"], [1.5]), "whole number"),
        (lambda index: index.add(["a", "b"], [5, "5"]), "the id '5'"),
        (lambda index: index.add(["a", "b", "c"], ["kept", "x", "kept"]), "the id 'kept'"),
        (lambda index: index.search(), "either queries"),
        (lambda index: index.search("a", 0), "above 0"),
        (lambda index: index.search("a", by="luck"), "both, words, meaning"),
        (lambda index: index.search(like="x"), "No document has the id 'x'"),
        (lambda index: Index.create(index.path, MODEL), "Index.open"),
        (lambda index: Index.create(index.path / "new", "runs/first"), "docvecs.load"),
        (lambda index: Index.open(index.path / "model"), "has no index.sqlite"),
    ],
)
def test_mistakes_change_nothing(index, monkeypatch, call, cause):
    monkeypatch.setattr(changes, "BLOCK_DOCUMENTS", 2)
    index.add(["text"], ["kept"])
    with pytest.raises(DocvecsError, match=cause):
        call(index)
    assert [(document.id, document.text) for document in index.stream()] == [("kept", "text")]


def test_a_newer_or_damaged_file_is_named(index):
    with closing(sqlite3.connect(file := index.path / "index.sqlite")) as stored:
        stored.execute("PRAGMA user_version = 2")
    with pytest.raises(DocvecsError, match="Upgrade docvecs"):
        Index.open(index.path)
    for content in file.read_bytes()[:9000], b"", b"not a database" * 100:
        file.write_bytes(content)
        with pytest.raises(DocvecsError, match="damaged"):
            Index.open(index.path)


def test_it_is_built_again_under_another_model_and_stays_private(tmp_path):
    MODEL.save(tmp_path / "model")
    (tmp_path / "model/vocabulary.json").chmod(0o600)
    index = Index.create(tmp_path / "old", docvecs.load(tmp_path / "model"))
    index.add(TEXTS, labels=LABELS)
    index.remove([5])
    newer = small_model(8, seed=1)
    rebuilt = index.rebuild(tmp_path / "new", newer)
    assert list(rebuilt.stream()) == list(index.stream()) and Index.open(tmp_path / "new").model.dim == 8
    assert rebuilt.search(TEXTS[0], by="meaning")[0].score == pytest.approx(1)
    for path in *index.files, index.path, *rebuilt.files, rebuilt.path:
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_rebuild_that_is_stopped_leaves_nothing(index, tmp_path, monkeypatch):
    index.add(TEXTS)
    monkeypatch.setattr(changes.Changes, "finish", lambda _: signal.default_int_handler(signal.SIGINT, None))
    with pytest.raises(KeyboardInterrupt):
        index.rebuild(tmp_path / "new/index", MODEL)
    assert list(tmp_path.iterdir()) == [index.path]


def test_the_next_new_index_clears_what_a_killed_one_left(index, tmp_path):
    def killed():
        changes.Changes.finish = lambda _: signal.raise_signal(signal.SIGKILL)
        index.rebuild(tmp_path / "new", MODEL)

    (child := FORK.Process(target=killed)).start()
    child.join(120)
    assert child.exitcode == -signal.SIGKILL and not (tmp_path / "new").exists()
    rebuilt = index.rebuild(tmp_path / "new", MODEL)
    assert set(tmp_path.iterdir()) == {index.path, rebuilt.path}


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_index_is_searched(index):
    index.add(TEXTS[:5])
    index.path.chmod(0o500)
    assert len(Index.open(index.path).search("common1")) == 5
    with pytest.raises(DocvecsError, match="permissions"):
        index.add(["more"])
    index.path.chmod(0o700)


@pytest.mark.parametrize("most_exact", [0, 100])
@pytest.mark.parametrize("saved", sorted(SAVED.iterdir()), ids=lambda path: path.name)
def test_an_index_that_a_release_saved(saved, tmp_path, monkeypatch, most_exact):
    """Never write it again: it stands for users' folders."""
    monkeypatch.setattr(snapshot, "MOST_EXACT", most_exact)
    index = Index.open(shutil.copytree(saved, tmp_path / "index"))
    assert [hits[0].id for hits in index.search(["err-4821", "printer", "東京", TEXTS[3]])] == ["T1", "T1", "T1", 3]
    assert {hit.id for hit in index.search("common1", labels="topic1")} == {1, 5, 9}
    index.add(["a new text"], ["T1"])
    assert len(index) == 13 and b"4821" not in (index.path / "index.sqlite").read_bytes()


LIGHT = """
import sys, docvecs
from docvecs.cli import main
index = docvecs.Index.open(sys.argv[1])
index.add(["a printer"])
assert index.search(["printers"])[0][0].passage.marks
main(["search", sys.argv[1], "printer"])
assert not (heavy := {"torch", "polars", "sklearn"} & set(sys.modules)), heavy
"""


def test_an_index_needs_only_the_light_core(index):
    done = subprocess.run([sys.executable, "-c", LIGHT, index.path], capture_output=True, text=True)
    assert done.returncode == 0 and "a **printer**" in done.stdout, done.stderr
