"""Document vectors from your own texts, without labels, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from docvecs.errors import DocvecsError

if TYPE_CHECKING:
    from docvecs.encoders.model import load

__all__ = ["DocvecsError", "load"]

# Imported on first use, so that `docvecs --help` does not wait for torch.
_HOMES = {"load": "docvecs.encoders.model"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'docvecs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
