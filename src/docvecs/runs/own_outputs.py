"""Telling what `encode`, `search` and `words` wrote from a user's own file, by how it begins."""

import json
import re
from contextlib import suppress
from pathlib import Path

from docvecs.runs.document_parts import UNREADABLE, scan_parquet

_HEADINGS = re.compile(
    r"id(,vector|([,\t]v\d+)*)|\x93NUMPY.*"  # vectors, or the ids beside a .npy
    r"|query([,\t])rank\3id\3score\3.*snippet|\S+ Q0 \S+ 1 \S+ docvecs"  # results
    r"|\d+ \d+"  # word vectors
)
_LONGEST_HEADING = 1 << 20  # bytes


def is_earlier_output(path: Path) -> bool:
    return bool(_HEADINGS.fullmatch(_heading(path)))


def _heading(path: Path) -> str:
    """The names of its columns, between commas, or else its first line."""
    with path.open("rb") as file:
        line = file.readline(_LONGEST_HEADING)
        with suppress(ValueError, *UNREADABLE):
            if line.startswith(b"PAR1"):
                return ",".join(scan_parquet(path).collect_schema())
            if line.startswith(b"{"):
                return ",".join(json.loads(line))
    return line.rstrip(b"\r\n").decode("latin-1")
