"""What makes two runs' corpora the same: their content, and never where it lay or how it was read."""

import hashlib
import json

import polars as pl

from docvecs.disk.digests import key_of
from docvecs.errors import DocvecsError
from docvecs.runs.document_parts import DocumentParts
from docvecs.runs.folder import RunFolder
from docvecs.runs.settings import Config

_COLUMNS = ["id", "text", "split", "labels"]


def content_digest(table: pl.LazyFrame) -> str:
    """Of the documents in order. It does not depend on the frames that they come in."""
    labels = pl.col("labels").list.unique().list.sort().list.join("\x00")
    hashes = {(name, part): hashlib.sha256() for name in _COLUMNS for part in ("lengths", "bytes")}
    for frame in table.select(*_COLUMNS[:-1], labels).fill_null("").collect_batches(chunk_size=10_000):
        for column in frame:
            hashes[column.name, "lengths"].update(column.str.len_bytes().to_numpy().astype("<u4").tobytes())
            hashes[column.name, "bytes"].update(column.str.join("").cast(pl.Binary).item())
    return key_of([each.hexdigest() for each in hashes.values()])


def fingerprint(content: str, words: list[str], data: Config) -> str:
    """Equal for two runs only if they saw the same texts, preprocessing and splits."""
    splits = data["val_fraction"], data["fit_on_test"], bool(data.get("hold_out"))
    return key_of(content, data["tokenizer"], words, *splits)


def fingerprint_of(run: RunFolder) -> str | None:
    """None if the run stopped before it could be known."""
    if run.record.get("format_version", 1) > 1:
        return run.record.get("corpus")
    if not run.documents.exists():  # version 1 stored a hash of how the files were read, which no longer compares
        return None
    with DocumentParts(run).scan() as table:
        return fingerprint(content_digest(table), _words_of(run), run.read("config.yaml")["data"])


def check_documents(run: RunFolder, fingerprint: str, words: list[str]) -> None:
    """Refuse a corpus, given by its fingerprint and its vocabulary, that is not the one that the run has seen."""
    if known := fingerprint_of(run):
        is_same = fingerprint == known
    else:  # a model lists the words by their counts, and can encode only ids that are places in that list
        is_same = not run.model.exists() or words == _words_of(run)
    if not is_same:
        raise DocvecsError(f"The documents have changed since {run.path} began. Restore them, or choose another out=.")


def _words_of(run: RunFolder) -> list[str]:
    try:
        return json.loads((path := run.model / "vocabulary.json").read_bytes())
    except (OSError, ValueError) as error:
        raise DocvecsError(f"{path} is missing or damaged. Restore it or train again.") from error
