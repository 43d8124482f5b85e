"""The folder of a saved model. Reading it runs no code from it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from docvecs.disk.atomic import atomic
from docvecs.disk.digests import file_digest
from docvecs.errors import DocvecsError, newer_format
from docvecs.inference import fold_in, mlp, pooling, spelling, topics  # noqa: F401  # for Encoder.kinds
from docvecs.inference.encoder import Encoder
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary

FORMAT_VERSION = 2  # it adds kinds of tokenizer and encoder to version 1
_FILES = ("vocabulary.json", "encoder.safetensors", "words.safetensors")

Tables = dict[str, np.ndarray]


def write_model(folder: Path, name: str, vocabulary: Vocabulary, encoder: Encoder, tables: Tables) -> None:
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / "vocabulary.json").write_text(json.dumps(vocabulary.words, ensure_ascii=False), "utf-8")
        save_tensors(encoder.weights, draft / "encoder.safetensors")
        save_tensors(tables, draft / "words.safetensors")
        manifest = {
            "format_version": FORMAT_VERSION,
            "model": name,
            "tokenizer": vocabulary.tokenizer.kind,
            "encoder": encoder.kind,
            "settings": encoder.settings,
        }
        digests = {name: file_digest(draft / name) for name in _FILES}
        manifest["sha256"] = {"model.json": _digest(manifest), **digests}
        (draft / "model.json").write_text(json.dumps(manifest, indent=2) + "\n")


def read_model(folder: Path) -> tuple[str, Vocabulary, Encoder, Tables]:
    try:
        manifest = _checked_manifest(folder)
        if not (kind := Encoder.kinds().get(manifest["encoder"])):
            raise DocvecsError(
                f"{folder} has an encoder of the kind {manifest['encoder']!r}, which is not part of docvecs. "
                "Import the module that defines it before you load the model."
            )
        encoder = kind(**manifest["settings"], weights=load_file(folder / "encoder.safetensors"))
        vocabulary = Vocabulary(json.loads((folder / "vocabulary.json").read_bytes()), Tokenizer(manifest["tokenizer"]))
        return manifest["model"], vocabulary, encoder, load_file(folder / "words.safetensors")
    except (DocvecsError, PermissionError):
        raise
    except (ValueError, LookupError, TypeError, OSError, SafetensorError) as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise DocvecsError(f"{folder / 'model.json'} is damaged ({cause}). Restore it or train again.") from error


def _checked_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / "model.json").read_bytes())
    if manifest["format_version"] > FORMAT_VERSION:
        raise newer_format(folder, manifest["format_version"], FORMAT_VERSION)
    if _digest(manifest) != manifest["sha256"]["model.json"]:
        raise ValueError("its content does not match its checksum")
    for name in _FILES:
        if not (folder / name).is_file() or file_digest(folder / name) != manifest["sha256"][name]:
            raise DocvecsError(f"{folder / name} is missing or damaged. Restore it or train again.")
    return manifest


def save_tensors(tensors: Tables, path: Path) -> None:
    with atomic(path) as draft:
        draft.touch()
        mode = draft.stat().st_mode  # safetensors ignores the umask, and would lock colleagues out
        save_file({name: np.ascontiguousarray(value) for name, value in tensors.items()}, draft)
        draft.chmod(mode)


def _digest(manifest: dict[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
