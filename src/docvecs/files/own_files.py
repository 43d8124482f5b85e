"""Knowing what docvecs wrote itself, which is never input even when it lies in an input folder."""

import os
import re
from contextlib import suppress
from pathlib import Path

# A page, a table from `compare`, or word vectors. Other outputs have no document's suffix.
_OUTPUT = re.compile(
    rb"<!doctype html>.*<title>docvecs (compare|themes)|<!-- docvecs "
    rb"|\d+ \d+\n\S+ -?\d+\.\d+\S*( -?\d[\d.e+-]*)* ?-?(\n|\Z)",
    re.DOTALL,
)


def is_own_folder(folder: Path, names: set[str]) -> bool:
    """An index, a saved model, or a run from the moment that it has its config. A sweep holds only runs."""
    if "config.yaml" in names and ("run.json" in names or len(names) == 1):
        return b"_target_: docvecs." in (folder / "config.yaml").read_bytes() or "documents.parquet" in names
    return "index.sqlite" in names or {"model.json", "encoder.safetensors"} <= names


def is_own_file(path: str) -> bool:
    with suppress(OSError):  # reported when it is read
        if path.lower().endswith((".html", ".md", ".txt")):
            file = os.open(path, os.O_RDONLY)  # several times as fast as `open`
            try:
                return bool(_OUTPUT.match(os.read(file, 1024)))
            finally:
                os.close(file)
    return False
