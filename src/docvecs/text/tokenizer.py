"""Splitting texts into words, on polars."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.text.rows import offsets_of

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{Nl}]]"
_UNSPACED_CHARACTER = rf"{_UNSPACED}\p{{M}}*"
# Soft hyphens, joiners, emoji's variation selectors and so on. The zero-width space parts words, and stays.
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--\u200b]+"
# Common characters that normalising leaves alone, in any order.
STABLE = r"\x00-\x7f¡-§«»¿-ıΑ-Ρα-ώЀ-џ–—‘-‟•€"
_NORMALISED = (
    pl.first()
    .str.replace_all(_INVISIBLE, "")
    .str.normalize("NFKC")
    # A regex cannot match overlapping pairs, but tripling turns ABC into A A AB B BC C C.
    .str.replace_all(_UNSPACED_CHARACTER, "$0 $0 $0")
)

# Saved models name their pattern, so a pattern may be added but never changed.
PATTERNS = {
    "unicode": rf"[\w--\p{{M}}--{_UNSPACED}][\w--{_UNSPACED}]*|(?:{_UNSPACED_CHARACTER}){{1,2}}",
    "sklearn": r"\w\w+",
    "whitespace": r"\S+",
}


@dataclass(frozen=True)
class Tokenizer:
    """Lower-cases and splits. `unicode` cuts scripts without spaces into characters and their pairs."""

    kind: str = "unicode"

    def __post_init__(self) -> None:
        if self.kind not in PATTERNS:
            raise DocvecsError(f"There is no tokenizer {self.kind!r}. Choose from: {', '.join(PATTERNS)}.")

    @property
    def splits_ascii_plainly(self) -> bool:
        """Whether its words in an ASCII text are whole runs of letters, digits and underscores."""
        return self.kind in ("unicode", "sklearn")

    def split(self, texts: pl.Series) -> tuple[pl.Series, np.ndarray]:
        """All the words in one series, and the offset at which each text's words start."""
        if len(texts) == 1:  # one query, for which each call to polars costs more than its work
            words = self._lists(texts, _NORMALISED if self.kind == "unicode" else pl.first())[0]
            return words, np.array([0, len(words)])
        lists = self._lists(_normalise(texts) if self.kind == "unicode" else texts, pl.first())
        return lists.explode(empty_as_null=False), offsets_of(lists.list.len().to_numpy())

    def _lists(self, texts: pl.Series, column: pl.Expr) -> pl.Series:
        words = column.fill_null("").str.to_lowercase().str.extract_all(PATTERNS[self.kind])
        return texts.to_frame().select(words).to_series()


def _normalise(texts: pl.Series) -> pl.Series:
    # Normalising costs as much as splitting, and most texts do not need it.
    rows = texts.str.contains(f"[^{STABLE}]").arg_true()
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, texts.gather(rows).to_frame().select(_NORMALISED).to_series())
