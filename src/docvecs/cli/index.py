"""`docvecs index`."""

import argparse
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from docvecs.cli.arguments import parser_for
from docvecs.cli.file_options import INDEX_COLUMNS, add_file_options, columns_of, open_file, refuse_file_options
from docvecs.disk.atomic import atomic
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.files.names import listed

if TYPE_CHECKING:
    from docvecs.files.columns import Columns
    from docvecs.index.collection import Document, Id
    from docvecs.index.index import Index
    from docvecs.inference.model import Model

log = logging.getLogger("docvecs")


class Input(NamedTuple):
    documents: Iterator["Document"]
    paths: list[Path]
    columns: "Columns | None"
    numbered: bool = False  # whether its ids are only the numbers of its rows


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = parser_for(
        "index", "Make an index of documents, or change one.", "a run, a saved model, or the index to change"
    )
    parser.add_argument(
        "files", nargs="*", type=typed_path, help="files, folders or other indexes (default: the run's own documents)"
    )
    parser.add_argument("-o", "--output", type=typed_path, help="the index's folder, which is made if it is new")
    parser.add_argument(
        "--remove", metavar="ID", nargs="+", action="extend", default=[], help="remove the documents with these ids"
    )
    add_file_options(parser, labels=True)
    options = parser.parse_intermixed_args(arguments)
    if not options.files:
        refuse_file_options(options, "To remove a document by its id, use --remove.")
    return options


def main(arguments: list[str]) -> None:
    options = _parse(arguments)
    from docvecs.index.index import Index, is_index
    from docvecs.inference.model import load

    if not options.output and not is_index(options.run):
        raise DocvecsError(f"{options.run} is not an index. Name the index's folder with -o, as in -o tickets.index.")
    folder = options.output or options.run
    inputs = _inputs(folder, options)
    if is_index(folder) or options.remove:
        summary = _change(_opened(folder, options), inputs, options.remove, folder)
    else:
        try:
            with Index.building(folder, load(options.run), _paths(inputs)) as index:
                summary = _change(index, inputs, [], folder)
        except (DocvecsError, OSError):
            if not is_index(folder):
                raise
            # Another command has made it meanwhile, so the files are read again and added to that.
            summary = _change(_opened(folder, options), _inputs(folder, options), [], folder)
    log.info(summary)


def _change(index: "Index", inputs: list[Input], removed: list["Id"], name: Path) -> str:
    """In a single write. Returns a summary."""
    from tqdm import tqdm

    from docvecs.disk.privacy import as_private_as

    with as_private_as(_paths(inputs), index.path), index.writing() as changes:
        if absent := changes.remove(removed):
            raise DocvecsError(f"{name} has no document with the id {listed(absent, 8)}. Nothing was changed.")
        for each in inputs:
            shown = tqdm(each.documents, "Indexing", unit=" documents", delay=1, leave=False, disable=None)
            changes.add(changes.numbered(shown) if each.numbered else shown)
        if inputs and (columns := inputs[0].columns) and not (index.path / INDEX_COLUMNS).exists():
            with as_private_as(index.files, index.path), atomic(index.path / INDEX_COLUMNS, "columns") as draft:
                draft.write_text(json.dumps({"text": columns.text, "label": columns.label, "id": columns.id}))
    return (
        f"Added {changes.added:,} documents, replaced {changes.replaced:,} and removed {changes.removed:,}. "
        f"{name} has {len(index):,}."
    )


def _inputs(folder: Path, options: argparse.Namespace) -> list[Input]:
    return [_input(path, folder, options) for path in options.files] or ([] if options.remove else [_own(options)])


def _paths(inputs: list[Input]) -> list[Path]:
    return [path for each in inputs for path in each.paths]


def _input(path: Path, folder: Path, options: argparse.Namespace) -> Input:
    from docvecs.index.index import Index, is_index

    if folder.exists() and path.exists() and path.samefile(folder):
        raise DocvecsError(f"{folder} cannot be built from itself. Choose a new folder with -o.")
    if is_index(path):
        return Input((other := Index(path)).stream(), other.files, columns_of(path))
    from docvecs.index.scan import documents_of

    file = open_file(path, options, labels_wanted=True)
    return Input(documents_of(file.frames()), file.paths, file.columns, file.numbered)


def _own(options: argparse.Namespace) -> Input:
    from docvecs.index.scan import RunDocuments, documents_of
    from docvecs.runs.folder import RunFolder

    if options.run.exists() and not RunFolder.around(options.run):
        raise DocvecsError(f"{options.run} is not a run. Name the files to add, or give --remove ID.")
    run = RunDocuments(options.run)
    frames = run.frames()
    if run.saved.select("id")["id"].is_duplicated().any():  # as when each split's rows are numbered from 1
        log.info("Some of the run's documents share an id, so the index takes their rows as ids.")
        frames = (frame.with_columns(id=frame["row"]) for frame in frames)
    return Input(documents_of(frames), [run.saved.path], columns_of(options.run))


def _opened(folder: Path, options: argparse.Namespace) -> "Index":
    from docvecs.index.index import Index
    from docvecs.inference.model import load

    index = Index.open(folder)
    if folder.resolve() != options.run.resolve() and not _is_same(index.model, load(options.run)):
        raise DocvecsError(
            f"{folder} was made with another model. Add to it with: docvecs index {folder} FILE. "
            f"Or build it again with: docvecs index {options.run} {folder} -o NEW.index"
        )
    return index


def _is_same(model: "Model", other: "Model") -> bool:
    import numpy as np

    ours, theirs = model.encoder.weights, other.encoder.weights
    return model.words == other.words and all(np.array_equal(ours[name], theirs.get(name, [])) for name in ours)
