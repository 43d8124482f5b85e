"""What the user said about a file."""

from dataclasses import dataclass

NONE = "none"  # as a value of `label`, `id` or `separator`: there is none, so do not look for one


@dataclass(frozen=True)
class Options:
    text: str | None
    label: str | None
    id: str | None
    encoding: str | None
    separator: str | None
    sheet: str | None
    style: str

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.text, self.label, self.id) if name not in (None, NONE)]

    def spell(self, option: str, value: str = "NAME") -> str:
        """The option as this user would type it."""
        return self.style.format(option) + value
