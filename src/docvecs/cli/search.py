"""`docvecs search`."""

import argparse
from functools import cache, partial
from typing import TYPE_CHECKING

from docvecs.cli.arguments import add_listing_options, nothing_found, parser_for, positive, show
from docvecs.cli.documents import add_file_options, encoded, open_file, refuse_file_options
from docvecs.disk.paths import typed_path

if TYPE_CHECKING:
    import numpy as np

    from docvecs.index.scan import Collection
    from docvecs.inference.model import Model


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = parser_for("search", "Find the documents nearest to a text or to a document, by cosine.")
    parser.add_argument("query", nargs="?", help="a text, in quotes")
    parser.add_argument("--like", metavar="ID", help="start from the document with this id")
    parser.add_argument("--row", type=positive, help="start from the document in this row, counted from 1")
    parser.add_argument(
        "--in", dest="file", type=typed_path, help="search this file or folder, and not the run's documents"
    )
    add_listing_options(parser)
    add_file_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if not options.file:
        refuse_file_options(options, "Name a file with --in. To start from a document's id, use --like.")
    if [options.query, options.like, options.row].count(None) != 2:
        parser.error("give one of: a query in quotes, --like ID, or --row ROW")
    return options


def main(arguments: list[str]) -> None:
    options = _parse(arguments)
    from docvecs.index.scan import FileDocuments, RunDocuments, search
    from docvecs.inference.model import load

    model = cache(partial(load, options.run))  # on demand, as a stored vector needs none
    documents: Collection = (
        FileDocuments(open_file(options.file, options), model(), encoded) if options.file else RunDocuments(options.run)
    )
    if options.query is None:
        start, vector = documents.find(options.like, options.row)
    else:
        start, vector = None, _encode_query(model(), options.query)
    if not vector.any():
        subject = "that document" if options.query is None else "the query"
        nothing_found(f"{subject} has no word that the model knows.", options.json)
    if not (results := search(documents, vector, options.k, skip=start)):
        nothing_found("no other document has a word that the model knows.", options.json)
    show(results, ["score", "row", "id", "snippet"], options.json)


def _encode_query(model: "Model", query: str) -> "np.ndarray":
    from docvecs.files.names import listed
    from docvecs.terminal.progress import log
    from docvecs.text.inputs import text_series

    (text,) = text_series([query])
    vector = model.encode_strings(text.to_list())[0]
    words, _ = model.vocabulary.tokenizer.split(text)
    if vector.any() and len(words) > len(model.vocabulary.tokens(text).ids):
        unknown = words.filter(model.vocabulary.find(words) < 0).unique(maintain_order=True)
        log.info(f"Ignored, as the model does not know them: {listed(unknown, 8)}")
    return vector
