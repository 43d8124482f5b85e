"""The many forms in which programs hold texts, as one."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, repaired, too_long
from docvecs.text.rows import spans

if TYPE_CHECKING:
    import polars as pl

TEXTS_AT_ONCE = 10_000
CHUNK_CHARACTERS = 1 << 19
_UNORDERED = Mapping, set, frozenset


def text_lists(texts: Iterable[Any]) -> Iterator[list[str]]:
    """Strings, lists of tokens and missing values, from any iterable or one-column table, in order."""
    shape = getattr(texts, "shape", None)
    if isinstance(texts, str | bytes) or shape == ():
        raise DocvecsError("Expected several texts, but got a single string. Put it in a list: [text].")
    if shape and len(shape) == 2:
        if shape[1] != 1:
            raise DocvecsError(f"Expected one column of texts, but got {shape[1]}. Pass the text column alone.")
        texts = np.asarray(texts, dtype=object)[:, 0]
    if isinstance(texts, _UNORDERED) or not isinstance(texts, Iterable):
        raise DocvecsError(f"Expected texts in order, such as a list, but got a {type(texts).__name__}.")
    items, done = iter(texts), 0
    while part := list(islice(items, TEXTS_AT_ONCE)):
        part = [item if isinstance(item, str) else _text(item, number) for number, item in enumerate(part, done)]
        if len(longest := max(part, key=len)) > MAX_DOCUMENT_CHARACTERS:
            raise too_long(f"Text {done + part.index(longest)}")
        yield part
        done += len(part)


def text_series(texts: Iterable[Any]) -> Iterator["pl.Series"]:
    import polars as pl  # encoding does without it

    return (pl.Series(list(map(repaired, part)), dtype=pl.String) for part in text_lists(texts))


def text_chunks(parts: Iterable[list[str]]) -> Iterator[list[str]]:
    """The same texts in lists that are small enough for the processor's cache, and to share between threads."""
    for part in parts:
        if len(part) == 1:
            yield part
        else:  # a text costs something even when it is empty
            sizes = np.fromiter(map(len, part), np.int64, len(part)) + 64
            yield from (part[span] for span in spans(sizes, CHUNK_CHARACTERS))


def _text(item: Any, number: int) -> str:
    if hasattr(item, "as_py"):  # pyarrow's
        item = item.as_py()
    if isinstance(item, str):
        return item
    is_list = isinstance(item, list | tuple | np.ndarray) or hasattr(item, "to_list")
    if is_list and all(isinstance(word, str) for word in item):
        return " ".join(item)
    if item is None or type(item).__name__ == "NAType" or (isinstance(item, float | np.floating) and item != item):
        return ""
    raise DocvecsError(
        f"Text {number} is a {type(item).__name__}. Each must be a string, a list of strings, or missing."
    )
