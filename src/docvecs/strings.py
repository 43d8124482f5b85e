"""Users' text, made safe to store and to show."""

from docvecs.errors import DocvecsError

MAX_DOCUMENT_CHARACTERS = 20_000_000  # also bounds a line of a file
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji need them, and they control nothing


def printable(text: str) -> str:
    """With escapes in place of the characters that could steer a terminal."""
    return "".join(char if char.isprintable() or char in _JOINERS else ascii(char)[1:-1] for char in text)


def repaired(text: str) -> str:
    """With a question mark for half of a surrogate pair, as in a cut-off emoji, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def too_long(what: str) -> DocvecsError:
    return DocvecsError(
        f"{what} is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. Split it into several documents."
    )
