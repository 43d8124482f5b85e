"""From a path to bytes, text and lines: gzip, encodings and their limits."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

import chardet

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.options import Options
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long

# What systems save text in today. Rarer code pages would only be mistaken for these.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 "
    "cp1256 cp874 cp932 euc-jp gb18030 big5 cp949 mac-roman"
)
_SAMPLE_BYTES = 200_000
_BLOCK = 128  # a multiple of 4, so that a sample of blocks keeps UTF-16 and UTF-32 aligned


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as raw:
        return _unpacked(raw) is not raw


def _unpacked(raw: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    return gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw


def format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as raw:
        file, size = _unpacked(raw), 0
        while chunk := file.read(1 << 20):
            size += len(chunk)
            if size > max(limits.MAX_GZIP_BYTES, limits.MAX_GZIP_RATIO * raw.tell()):
                raise DocvecsError(
                    f"it expands to over {limits.MAX_GZIP_BYTES // 10**6} MB and {limits.MAX_GZIP_RATIO} "
                    "times its size, which is the limit. If that is right, unpack it first."
                )
            yield chunk


def whole_file(path: Path) -> bytes:
    content = io.BytesIO()
    for chunk in _chunks(path):
        content.write(chunk)
        if content.tell() > limits.MAX_WHOLE_FILE_BYTES:
            raise DocvecsError(
                f"this format is read whole, and the limit is {limits.MAX_WHOLE_FILE_BYTES // 10**6} MB. "
                "Save it as CSV, JSON Lines or plain Parquet, which have none."
            )
    return content.getvalue()


def _sample(path: Path) -> bytes:
    """The file's start and its parts that are not ASCII, however late they come."""
    sample = bytearray()
    for chunk in _chunks(path):
        for start in range(0, 1 if chunk.isascii() else len(chunk), _BLOCK):
            # Looking back keeps the ASCII byte that can end an East Asian character.
            if not sample or not chunk[max(start - 1, 0) : start + _BLOCK].isascii():
                sample += chunk[start : start + _BLOCK]
            if len(sample) > _SAMPLE_BYTES:
                return bytes(sample)
    return bytes(sample)


def _detect(path: Path) -> str | None:
    return chardet.detect(
        _sample(path),
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_ENCODINGS.split(),
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]


@dataclass(frozen=True, slots=True)
class TextFile:
    path: Path
    encoding: str
    options: Options

    @classmethod
    def at(cls, path: Path, options: Options) -> "TextFile":
        if is_gzipped(path):
            for _ in _chunks(path):  # refuse a huge or cut-off archive before any work is spent on it
                pass
        if not (encoding := options.encoding or _detect(path)):
            way_out = options.spell("encoding")
            raise DocvecsError(f"it does not look like text. If it is, name its encoding with {way_out}.")
        return cls(path, encoding, options)

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """The text after any byte-order mark, with every line end as \\n."""
        try:
            with self.path.open("rb") as raw, io.TextIOWrapper(_unpacked(raw), self.encoding) as file:
                if file.read(1) != "\ufeff":
                    file.seek(0)
                yield file
        except UnicodeError as error:
            raise DocvecsError(
                f"it is not all {self.encoding} text ({getattr(error, 'reason', error)}). "
                f"Name its encoding with {self.options.spell('encoding')}, or save it again as UTF-8."
            ) from None

    def lines(self) -> Iterator[str]:
        """Each line with its end."""
        longest = MAX_DOCUMENT_CHARACTERS + 1
        with self.open() as file:
            for number, line in enumerate(iter(partial(file.readline, longest), ""), 1):
                if len(line) == longest and line[-1] != "\n":
                    raise too_long(f"line {number:,}")
                yield line
