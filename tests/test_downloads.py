"""Downloading public corpora, from a local server that stands in for every host."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from test_corpora import POSTS, write_tar

from docvecs import DocvecsError
from docvecs.config.composing import build, compose, plain
from docvecs.data import archives, banking77, newsgroups

BANKING = {
    "train": b'text,category\r\n"\nWhere is my card, please?",card_arrival\r\n2024,pin_blocked\r\n',
    "test": b"text,category\r\nMy PIN is blocked,pin_blocked\r\n",
}


@pytest.fixture
def opened(tmp_path):
    def open_corpus(name, *overrides):
        (corpus := build(plain(compose([f"data={name}", *overrides])), "data")).open(tmp_path / "scratch")
        return corpus

    return open_corpus


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Each path has its `answers`, contents or statuses, of which the last is repeated."""
    archive = write_tar(tmp_path / "posts.tar.gz", POSTS).read_bytes()
    answers = {"/first": [archive], "/mirror": [archive], **{f"/{name}.csv": [BANKING[name]] for name in BANKING}}
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            answer = answers[self.path].pop(0) if len(answers[self.path]) > 1 else answers[self.path][0]
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(b"" if isinstance(answer, int) else answer)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        root = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(newsgroups, "URL", f"{root}first")
        monkeypatch.setattr(newsgroups, "MIRRORS", [f"{root}mirror"])
        monkeypatch.setattr(newsgroups, "SHA256", hashlib.sha256(archive).hexdigest())
        monkeypatch.setattr(banking77, "URL", root)
        monkeypatch.setattr(banking77, "SHA256", {name: hashlib.sha256(BANKING[name]).hexdigest() for name in BANKING})
        monkeypatch.setattr(archives, "PAUSES", [0] * len(archives.PAUSES))
        monkeypatch.setenv("DOCVECS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DOCVECS_DATA", raising=False)
        yield SimpleNamespace(archive=archive, answers=answers, asked=asked)
        server.shutdown()


def test_a_corpus_is_downloaded_once(host, opened):
    assert sorted(opened("20ng").vocabulary.words) == ["about", "autos", "café", "space"]
    assert {"sender", "quoted"} < set(opened("20ng", "data.metadata=true").vocabulary.words)
    assert host.asked == ["/first"]


def test_a_host_that_refuses_is_followed_by_another_and_both_are_tried_again(host, opened):
    host.answers |= {"/first": [403], "/mirror": [503, host.archive[:-9], host.archive]}
    assert len(opened("20ng").documents) == len(POSTS)
    assert host.asked == ["/first", "/mirror"] * 3


def test_a_failed_download_says_why_and_keeps_nothing(host, opened, tmp_path):
    host.answers |= {"/first": [403], "/mirror": [b"a login page"]}
    with pytest.raises(DocvecsError, match=r"first \(403 Forbidden\) or .*mirror .*wrong checksum.*DOCVECS_DATA"):
        opened("20ng")
    assert not list((tmp_path / "cache" / "downloads").iterdir())


def test_a_cache_that_cannot_be_written_names_its_variable(host, opened, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way, which stops even the superuser.")
    with pytest.raises(DocvecsError, match="Set DOCVECS_CACHE"):
        opened("20ng")
    assert not host.asked


def test_banking77_downloaded_and_from_a_folder(host, opened, tmp_path, monkeypatch):
    assert opened("banking77").table().collect().rows() == [
        ("train/1", "\nWhere is my card, please?", ["card_arrival"], "train"),
        ("train/2", "2024", ["pin_blocked"], "train"),
        ("test/1", "My PIN is blocked", ["pin_blocked"], "test"),
    ]
    monkeypatch.setenv("DOCVECS_DATA", str(tmp_path))
    (tmp_path / "banking77-test.csv").write_text("text,label\nHello,greeting\n")
    with pytest.raises(DocvecsError, match=r"banking77-test\.csv is damaged"):
        opened("banking77")
