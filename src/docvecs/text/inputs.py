"""The many forms in which programs hold texts, as one."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.strings import MAX_DOCUMENT_CHARACTERS, repaired, too_long

TEXTS_AT_ONCE = 10_000


def text_series(texts: Iterable[Any]) -> Iterator[pl.Series]:
    """Strings, lists of tokens and missing values, from any iterable or one-column table, in order."""
    shape = getattr(texts, "shape", None)
    if isinstance(texts, str | bytes) or shape == ():
        raise DocvecsError("Expected several texts, but got a single string. Put it in a list: [text].")
    if isinstance(texts, Mapping | set | frozenset) or not isinstance(texts, Iterable):
        raise DocvecsError(f"Expected texts in order, such as a list, but got a {type(texts).__name__}.")
    if shape and len(shape) == 2:
        if shape[1] != 1:
            raise DocvecsError(f"Expected one column of texts, but got {shape[1]}. Pass the text column alone.")
        texts = np.asarray(texts, dtype=object)[:, 0]
    if isinstance(texts, pl.Series) and texts.dtype == pl.String:
        for row in (texts.str.len_bytes() > MAX_DOCUMENT_CHARACTERS).arg_true():
            _within_limit(texts[row], row)
        yield from (texts[start : start + TEXTS_AT_ONCE] for start in range(0, len(texts), TEXTS_AT_ONCE))
        return
    numbered = enumerate(texts)
    while chunk := [_within_limit(_text(item, number), number) for number, item in islice(numbered, TEXTS_AT_ONCE)]:
        try:
            yield pl.Series(chunk, dtype=pl.String)
        except UnicodeEncodeError:  # half of a surrogate pair, as in a cut-off emoji; it is no part of a word
            yield pl.Series([repaired(text) for text in chunk], dtype=pl.String)


def _within_limit(text: str, number: int) -> str:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise too_long(f"Text {number}")
    return text


def _text(item: Any, number: int) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, list | tuple | np.ndarray | pl.Series) and all(isinstance(word, str) for word in item):
        return " ".join(item)
    if item is None or type(item).__name__ == "NAType" or (isinstance(item, float | np.floating) and item != item):
        return ""
    raise DocvecsError(
        f"Text {number} is a {type(item).__name__}. Each must be a string, a list of strings, or missing."
    )
