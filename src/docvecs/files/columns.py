"""Choosing the text, label and id columns."""

import re
from dataclasses import dataclass

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files import names
from docvecs.files.names import listed, plain
from docvecs.files.options import NONE, Options

_TWO_WORDS = r"\p{L}\S*\s+\S*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{4}"
_ID_ENDING = re.compile(r"(?i:[\s_.-]id)$|[a-z](Id|ID)$")
_NUMBERING = re.compile(_ID_ENDING.pattern + r"|(?i:[\s_.-](no\.?|number))$")
_PATTERN = re.compile(r"(?s)\*|\^.*\$")  # polars cannot compute on a column with such a name
_MOST_CLASSES = 100


@dataclass(frozen=True)
class Columns:
    text: tuple[str, ...]
    label: str | None = None  # as `like`, an empty name leaves it to be found
    id: str | None = None
    remark: str = ""  # on columns that could have been the labels or the ids

    def __str__(self) -> str:
        label = f"labels from {self.label!r}" if self.label else "no labels"
        ids = f"ids from {self.id!r}" if self.id else "row numbers as ids"
        return f"text from {' and '.join(map(repr, self.text))}, {label}, {ids}{self.remark}"


def choose(sample: pl.DataFrame, options: Options, like: Columns | None) -> Columns:
    def given(role: str) -> str | None:
        if (name := getattr(options, role)) is not None:
            return None if name == NONE else _named(name, role, sample.columns, options)
        return _only(names.matching(getattr(like, role, None) or "\0", sample.columns))

    earlier = like.text if like and any(names.matching(name, sample.columns) for name in like.text) else ()
    text = tuple(_named(name, "text", sample.columns, options) for name in options.text or earlier)
    label, key = given("label"), given("id")
    free = [c for c in sample if c.name not in (*text, label, key) and not _PATTERN.fullmatch(c.name)]
    text = text or (_find_text([column for column in free if column.dtype == pl.String], sample, options),)
    free = [column for column in free if column.name not in text]
    remark = ""
    if not key and options.id is None and not (key := _only(_id_candidates(free))):
        passed_over = [c.name for c in free if plain(c.name) in names.ID or _NUMBERING.search(c.name)]
        remark = f"; for ids from {listed(passed_over)}, use {options.spell('id')}" if passed_over else ""
    if not label and options.label is None and not (like and like.label != ""):
        candidates = _label_candidates([column for column in free if column.name != key])
        if not (label := _only(candidates)) and candidates:
            remark += f"; for labels, choose from {listed(candidates)} with {options.spell('label')}"
    return Columns(text, label, key, remark)


def _only(candidates: list[str]) -> str | None:
    return candidates[0] if len(candidates) == 1 else None


def _named(name: str, role: str, columns: list[str], options: Options) -> str:
    found = names.matching(name, columns)
    if len(found) != 1:
        cause = f"{'several columns are' if found else 'no column is'} named {name!r}"
        raise names.choice(cause, found or columns, options.spell(role))
    return found[0]


def _find_text(free: list[pl.Series], sample: pl.DataFrame, options: Options) -> str:
    """The one column with a usual name, or the one with words, unless another is as long."""
    if not sample.width:
        raise DocvecsError("it is empty.")
    if all(re.fullmatch(r"id|vector|v\d+", name) for name in sample.columns) and "id" in sample:
        raise DocvecsError("it holds vectors or their ids, and no texts. Give the file that they were made from.")
    if found := _only([c.name for c in free if plain(c.name) == "text" or sample.width == 1]):
        return found
    free = [column for column in free if plain(column.name) not in names.ID | names.LABEL]
    usual = [column.name for column in free if plain(column.name) in names.TEXT]
    sizes = {c.name: c.filter(c.str.contains(_TWO_WORDS)).str.len_bytes().sum() for c in free}
    long = [name for name, size in sizes.items() if size > max(sizes.values()) / 3]
    if found := _only([name for name in usual if name in long or not long] if usual else long):
        return found
    candidates = [name for name in sizes if name in usual + long] or sample.columns
    raise names.choice("it is not clear which column holds the text", candidates, options.spell("text"))


def _id_candidates(free: list[pl.Series]) -> list[str]:
    free = [column for column in free if column.dtype == pl.String]
    unique = [c.name for c in free if c.n_unique() == len(c) and (c.fill_null("") != "").all()]
    usual = [c.name for c in free if plain(c.name) == "id"] or [name for name in unique if plain(name) in names.ID]
    return usual or [name for name in unique if _ID_ENDING.search(name)]


def _label_candidates(free: list[pl.Series]) -> list[str]:
    usual, repeating = [], []
    is_pair = [column.name for column in free] in (["column 1"], ["column 2"])  # with the text, and no header
    for column in free:
        values = column if column.dtype == pl.String else column.explode(empty_as_null=False)
        values = values.str.head(100).str.strip_chars().str.to_lowercase().replace("", None).drop_nulls()
        classes = values.n_unique()
        # Measurements, dates and sentences are no classes, nor are values that never repeat.
        unfit = values.str.contains(r"^-?\d+[.,]\d*[1-9]|^\d+[-/.]\d+[-/.]\d+|^\d+:\d\d|(?s:^.{100})")
        if unfit.sum() > len(values) / 4 or classes == len(values) >= 20:
            continue
        if plain(column.name) in names.LABEL:
            usual.append(column.name)
        elif 2 <= classes <= min(_MOST_CLASSES, len(values) / 2) and (is_pair or values.str.contains(r"\p{L}").all()):
            repeating.append(column.name)
    repeating = [name for name in repeating if not _ID_ENDING.search(name) and plain(name) != "split"]
    return [name for name in usual if plain(name) in ("label", "labels")] or usual or repeating
