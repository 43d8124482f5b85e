"""What `encode`, `search` and `words` share: their arguments, their model, and showing users' text safely."""

import argparse
import gc
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import docvecs
from docvecs.errors import DocvecsError
from docvecs.paths import typed_path

if TYPE_CHECKING:
    from docvecs.encoders.model import Model

_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji need them, and they control nothing


def parser_for(command: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"docvecs {command}", description=description, allow_abbrev=False)
    parser.add_argument("run", type=typed_path, help="the folder of a run, or of a saved model")
    return parser


def add_listing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", type=positive, default=10, help="how many to list (default: 10)")
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def load_model(path: Path) -> "Model":
    """Without the garbage collector, which would spend a tenth of a short command on torch's objects."""
    gc.disable()
    try:
        return docvecs.load(path)
    finally:
        gc.freeze()
        gc.enable()


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def protect_inputs(outputs: Iterable[Path], run: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write over what is being read, under any of its names."""
    sources = [*inputs, run / "documents.parquet", run / ".." / "documents.parquet"]
    for output in filter(Path.exists, outputs):
        if any(source.exists() and output.samefile(source) for source in sources):
            raise DocvecsError(f"Writing {output} would destroy an input. Choose another name with -o.")


def printable(text: str) -> str:
    """With escapes in place of the characters that could steer a terminal."""
    return "".join(char if char.isprintable() or char in _JOINERS else ascii(char)[1:-1] for char in text)


def show(results: list[dict[str, Any]], columns: list[str], as_json: bool) -> None:
    """Print all of each result as JSON, or these columns as a table."""
    if as_json:
        return print(json.dumps(results, indent=2))
    rows = [columns, *([_cell(result[name]) for name in columns] for result in results)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else printable(str(value))


def nothing_found(cause: str, as_json: bool) -> NoReturn:
    """Exit with status 1, as grep does."""
    if as_json:
        print("[]")
    print(f"Nothing found: {cause}", file=sys.stderr)
    sys.exit(1)
