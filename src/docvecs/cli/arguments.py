"""What `encode`, `search` and `words` share: their arguments, their model, and showing users' text safely."""

import argparse
import json
import sys
from typing import Any, NoReturn

from docvecs.disk.paths import typed_path


def parser_for(command: str, description: str, folders: str = "a run, or of a saved model") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"docvecs {command}", description=description, allow_abbrev=False)
    parser.add_argument("run", type=typed_path, help=f"the folder of {folders}")
    return parser


def add_listing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-k", type=positive, default=10, help="how many to list (default: 10)")
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def show(results: list[dict[str, Any]], columns: list[str], as_json: bool) -> None:
    """Print all of each result as JSON, or these columns as a table."""
    if as_json:
        return print(json.dumps(results, indent=2))
    from docvecs.terminal.tabulation import table

    print(table(columns, ([_cell(result[name]) for name in columns] for result in results)))


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def nothing_found(cause: str, as_json: bool) -> NoReturn:
    """Exit with status 1, as grep does."""
    if as_json:
        print("[]")
    print(f"Nothing found: {cause}", file=sys.stderr)
    sys.exit(1)
