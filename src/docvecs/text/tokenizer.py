"""Splitting texts into words."""

from dataclasses import dataclass

from docvecs.errors import DocvecsError
from docvecs.strings import repaired
from docvecs.text.numbering import Numbering
from docvecs.text.rows import Rows
from docvecs.text.rules import RULES, Rules
from docvecs.text.splitting import numbered_words, placed_words


@dataclass(frozen=True)
class Tokenizer:
    kind: str = "standard"

    def __post_init__(self) -> None:
        if self.kind not in RULES:
            raise DocvecsError(f"There is no tokenizer {self.kind!r}. Choose from: {', '.join(RULES)}.")

    @property
    def rules(self) -> Rules:
        return RULES[self.kind]

    def words(self, text: str) -> list[str]:
        """The words of one text, in order."""
        return self.rules.words(repaired(text))

    def split(self, texts: list[str]) -> tuple[list[str], Rows]:
        """The distinct words, and each text's words in order, as places in that list."""
        numbering = Numbering()
        rows = numbered_words(texts, self.rules, numbering)
        return numbering.new_words, rows

    def places(self, text: str) -> list[tuple[str, int, int]]:
        """Each of `words`, and the start and stop of the characters that it came from."""
        return placed_words(text, self.rules)
