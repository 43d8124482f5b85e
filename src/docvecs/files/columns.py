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
    text: str
    label: str | None = None
    id: str | None = None
    remark: str = ""  # on columns that could have been the labels
    id_remark: str = ""  # and the ids

    def __str__(self) -> str:
        label = f"labels from {self.label!r}" if self.label else f"no labels{self.remark}"
        ids = f"ids from {self.id!r}" if self.id else f"row numbers as ids{self.id_remark}"
        return f"text from {self.text!r}, {label}, {ids}"


def choose(sample: pl.DataFrame, options: Options, like: Columns | None) -> Columns:
    def given(role: str) -> str | None:
        if (name := getattr(options, role)) is not None:
            return _named(name, role, sample.columns, options)
        earlier = getattr(like, role, None)
        return next(iter(names.matching(earlier, sample.columns)), None) if earlier else None

    text, label, key = given("text"), given("label"), given("id")
    free = [c for c in sample if c.name not in (text, label, key) and not _PATTERN.fullmatch(c.name)]
    text = text or _find_text([column for column in free if column.dtype == pl.String], sample, options)
    free = [column for column in free if column.name != text]
    remark = id_remark = ""
    if not key and options.id is None and not (key := _only(_id_candidates(free))):
        passed_over = [c.name for c in free if plain(c.name) in names.ID or _NUMBERING.search(c.name)]
        id_remark = f" (to use {listed(passed_over)}, name it with {options.spell('id')})" if passed_over else ""
    if not label and options.label is None and not like:
        candidates = _label_candidates([column for column in free if column.name != key])
        if not (label := _only(candidates)) and candidates:
            remark = f" (choose from {listed(candidates)} with {options.spell('label')})"
    return Columns(text, label, key, remark, id_remark)


def _only(candidates: list[str]) -> str | None:
    return candidates[0] if len(candidates) == 1 else None


def _named(name: str, role: str, columns: list[str], options: Options) -> str | None:
    if name == NONE and role != "text":
        return None
    found = names.matching(name, columns)
    if len(found) != 1:
        raise DocvecsError(
            f"{'several columns are' if found else 'no column is'} named {name!r}. "
            f"Choose from {listed(found or columns)} with {options.spell(role)}."
        )
    return found[0]


def _find_text(free: list[pl.Series], sample: pl.DataFrame, options: Options) -> str:
    """The one column with a usual name, or the one with words, unless another is as long."""
    if found := _only([c.name for c in free if plain(c.name) == "text" or sample.width == 1]):
        return found
    free = [column for column in free if plain(column.name) not in names.ID | names.LABEL]
    usual = [column.name for column in free if plain(column.name) in names.TEXT]
    sizes = {c.name: c.filter(c.str.contains(_TWO_WORDS)).str.len_bytes().sum() for c in free}
    long = [name for name, size in sizes.items() if size > max(sizes.values()) / 3]
    if found := _only([name for name in usual if name in long or not long] if usual else long):
        return found
    candidates = [name for name in sizes if name in usual + long] or sample.columns
    raise DocvecsError(
        f"it is not clear which column holds the text. Choose from {listed(candidates)} with {options.spell('text')}."
    )


def _id_candidates(free: list[pl.Series]) -> list[str]:
    free = [column for column in free if column.dtype == pl.String]
    unique = [c.name for c in free if c.n_unique() == len(c) and (c.fill_null("") != "").all()]
    return (
        [column.name for column in free if plain(column.name) == "id"]
        or [name for name in unique if plain(name) in names.ID]
        or [name for name in unique if _ID_ENDING.search(name)]
    )


def _label_candidates(free: list[pl.Series]) -> list[str]:
    usual, repeating = [], []
    for column in free:
        values = column if column.dtype == pl.String else column.explode(empty_as_null=False)
        values = values.str.strip_chars().replace("", None).drop_nulls()
        classes = values.n_unique()
        # Measurements, dates and sentences are no classes, nor are values that never repeat.
        unfit = values.str.contains(r"^-?\d+[.,]\d*[1-9]|^\d+[-/.]\d+[-/.]\d+|^\d+:\d\d|(?s:^.{100})")
        if unfit.sum() > len(values) / 4 or classes == len(values) >= 20:
            continue
        if plain(column.name) in names.LABEL:
            usual.append(column.name)
        elif 2 <= classes <= min(_MOST_CLASSES, len(values) / 2) and values.str.contains(r"\p{L}").all():
            repeating.append(column.name)
    repeating = [name for name in repeating if not _ID_ENDING.search(name) and plain(name) != "split"]
    return [name for name in usual if plain(name) in ("label", "labels")] or usual or repeating
