"""What the user said about a file."""

from dataclasses import dataclass

from docvecs.errors import DocvecsError

NONE = "none"  # as an option's value: there is none, so do not look for one
SEPARATORS = {NONE: "\uffff", "comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}  # U+FFFF is in no text
QUOTES = {"double": '"', "single": "'", NONE: None}


@dataclass(kw_only=True)
class Options:
    text: tuple[str, ...] = ()
    label: str | None = None
    id: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    header: str | None = None
    sheet: str | None = None
    style: str = "data.{}="

    def __post_init__(self) -> None:
        if self.separator and len(self.separator) > 1:
            self.separator = self.separator.lower().replace(r"\t", "tab")
        if (given := self.separator) and given not in SEPARATORS and len(given.strip('"\r\n')) != 1:
            raise DocvecsError(f"{self.spell('separator', given)} must be one character, or {', '.join(SEPARATORS)}.")
        if self.quote and self.quote not in QUOTES:
            raise DocvecsError(f"{self.spell('quote', self.quote)} must be one of {', '.join(QUOTES)}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise DocvecsError(f"There is no encoding {self.encoding!r}. Try utf-8 or cp1252.") from None

    @property
    def columns(self) -> list[str]:
        return [*self.text, *(name for name in (self.label, self.id) if name and name != NONE)]

    def spell(self, option: str, value: str = "NAME") -> str:
        """The option as this user would type it."""
        return self.style.format(option) + value
