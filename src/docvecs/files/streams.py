"""From a path to bytes, text and lines: gzip, encodings and their limits."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from docvecs.errors import DocvecsError
from docvecs.files import limits
from docvecs.files.options import Options
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, too_long


def format_suffix(name: str) -> str:
    stem, dot, suffix = name.lower().removesuffix(".gz").rpartition(".")
    return dot + suffix if stem and suffix else ""


def _unpacked(raw: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    return gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as raw:
        return _unpacked(raw) is not raw


def chunks(path: Path) -> Iterator[bytes]:
    """Each ends with a line, unless that is very long."""
    with path.open("rb") as raw:
        file = _unpacked(raw)
        while chunk := file.read(1 << 20) + file.readline(1 << 20):
            if file.tell() > max(limits.MAX_GZIP_BYTES, limits.MAX_GZIP_RATIO * raw.tell()):
                limit = f"{limits.MAX_GZIP_BYTES // 10**6} MB and {limits.MAX_GZIP_RATIO} times its size"
                raise DocvecsError(f"it expands to over {limit}, which is the limit. Unpack it first.")
            yield chunk


def whole_file(path: Path) -> bytes:
    content = io.BytesIO()
    for chunk in chunks(path):
        if content.tell() + content.write(chunk) > limits.MAX_WHOLE_FILE_BYTES:
            cause = f"it must be read whole, and the limit is {limits.MAX_WHOLE_FILE_BYTES // 10**6} MB"
            raise DocvecsError(f"{cause}. Split it, or save it as CSV, JSON Lines or plain Parquet, which have none.")
    return content.getvalue()


def _encoding_of(content: bytes, options: Options) -> tuple[str, bool]:
    """Its name, and whether that is only a guess."""
    if options.encoding:
        return options.encoding, False
    if b"\0" not in content:  # as UTF-16 has
        # chardet takes UTF-8 with one bad byte for a code page, and hears only English where most lines are ASCII.
        text = content.decode(errors="replace")
        if "\ufffd" not in text or len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd"):
            return "utf-8", False
        lines = [line for line in content.splitlines(keepends=True) if not line.isascii()]
        if sum("\ufffd" not in line.decode(errors="replace") for line in lines) > len(lines) / 10 + 1:
            return "utf-8", False  # too many for chance: two files were joined, and reading stops at the other's
        content = b"".join(lines)
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    found = chardet.detect(content, encoding_era=era, prefer_superset=True, compat_names=False, no_match_encoding=None)
    if not found["encoding"]:
        raise DocvecsError(f"it does not look like text. If it is, name its encoding with {options.spell('encoding')}.")
    return found["encoding"], found["confidence"] < chardet.MINIMUM_THRESHOLD


@contextmanager
def _decoding(encoding: str, options: Options) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        place = f" after {error.object[: error.start][-30:]!r}" if isinstance(error, UnicodeDecodeError) else ""
        way_out = f"Mend it and save it as UTF-8, or name its encoding with {options.spell('encoding')}"
        raise DocvecsError(f"it is not all {encoding} text: a byte{place} does not fit. {way_out}.") from None


def decoded(content: bytes, options: Options) -> str:
    """As `TextFile.open` would give it."""
    with _decoding(encoding := _encoding_of(content, options)[0], options):
        return content.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


class TextFile:
    def __init__(self, path: Path, options: Options) -> None:
        self.path, self.options = path, options
        if is_gzipped(path):
            sum(map(len, chunks(path)))  # refuse a huge or cut-off archive before any work is spent on it
        telling = next((chunk for chunk in chunks(path) if not chunk.isascii() or b"\0" in chunk), b"")
        self.encoding, guessed = _encoding_of(telling, options)
        self.description = self.encoding + " (a guess)" * guessed

    @contextmanager
    def open(self, encoding: str | None = None) -> Iterator[TextIO]:
        """The text after any byte-order mark, with every line end as \\n."""
        with _decoding(self.encoding, self.options), self.path.open("rb") as raw:
            if (text := io.TextIOWrapper(_unpacked(raw), encoding or self.encoding)).read(1) != "\ufeff":
                text.seek(0)
            yield text

    def lines(self, skipped: int = 0) -> Iterator[str]:
        """Each with its end."""
        with self.open() as text:
            next(islice(text, skipped, skipped), None)
            for number, line in enumerate(iter(partial(text.readline, MAX_DOCUMENT_CHARACTERS + 1), ""), skipped + 1):
                if len(line) > MAX_DOCUMENT_CHARACTERS and line[-1] != "\n":
                    raise too_long(f"line {number:,}")
                yield line
