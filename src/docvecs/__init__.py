"""Document vectors from your own texts, without labels, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docvecs.errors import DocvecsError, NoKnownWordsWarning

if TYPE_CHECKING:
    from docvecs.estimator import DocVectorizer
    from docvecs.index.index import Index
    from docvecs.inference.model import load
    from docvecs.themes.finding import find_themes

__all__ = ["DocVectorizer", "DocvecsError", "Index", "NoKnownWordsWarning", "find_themes", "load"]

# Imported on first use, so that `docvecs --help` does not wait for torch.
_HOMES = {
    "DocVectorizer": "docvecs.estimator",
    "Index": "docvecs.index.index",
    "find_themes": "docvecs.themes.finding",
    "load": "docvecs.inference.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'docvecs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
