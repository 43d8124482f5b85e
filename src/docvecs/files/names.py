"""Column names: matching them, and the usual ones for each role."""

import re
import unicodedata
from collections.abc import Iterable

from docvecs.errors import DocvecsError
from docvecs.files.options import Options

TEXT = {"text", "texts", "body", "content", "contents", "description", "message", "review", "comment", "comments"}
TEXT |= {"abstract", "document", "article", "sentence", "post", "tweet", "feedback", "fulltext", "reviewtext"}
LABEL = {"label", "labels", "class", "classes", "category", "categories", "topic", "topics", "tag", "tags"}
LABEL |= {"target", "sentiment", "genre"}
ID = {"id", "docid", "documentid", "key", "uuid", "guid", "identifier"}
_OTHER = {"title", "subject", "summary", "date", "author", "name", "status", "url"}


def plain(name: str) -> str:
    """`Doc ID`, `doc_id` and `docId` are one name."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


def label_key(label: str) -> str:
    return re.sub(r"\b\.$", "", " ".join(unicodedata.normalize("NFKC", label).casefold().split()))


def recognised(cells: Iterable[str], options: Options) -> int:
    """How much a row looks like a header: 1 for each usual name, 2 for each that the user gave."""
    names = {plain(cell) for cell in cells if len(cell) < 500}
    given = {plain(name) for name in options.columns}
    return len(names & (TEXT | LABEL | ID | _OTHER) - given) + 2 * len(names & given)


def matching(name: str, names: list[str]) -> list[str]:
    return [name] if name in names else [other for other in names if plain(other) == plain(name)]


def listed(names: Iterable[str], most: int = 20) -> str:
    """Quoted, so that a name cannot send control codes to the terminal."""
    quoted = [repr(name[:60]) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def choice(cause: str, names: Iterable[str], option: str) -> DocvecsError:
    return DocvecsError(f"{cause}. Choose from {listed(names)} with {option}.")
