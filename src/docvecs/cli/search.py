"""`docvecs search`."""

import argparse
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from docvecs.cli.arguments import add_listing_options, nothing_found, parser_for, positive
from docvecs.cli.file_options import add_file_options, open_file, refuse_file_options
from docvecs.cli.results import SUFFIXES, show_hits, trec_lines, write_hits
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.files.names import label_key, listed

if TYPE_CHECKING:
    from docvecs.index.collection import Collection
    from docvecs.index.query import Query
    from docvecs.index.ranking import Answer
    from docvecs.inference.model import Model

log = logging.getLogger("docvecs")


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = parser_for("search", "Find documents by words and meaning.", "a run, an index or a saved model")
    parser.add_argument("query", nargs="?", help="a text, in quotes")
    parser.add_argument("--like", metavar="ID", help="start from the document with this id")
    parser.add_argument("--row", type=positive, help="start from the document in this row, counted from 1")
    parser.add_argument("--queries", metavar="FILE", type=typed_path, help="search for each text of this file")
    parser.add_argument(
        "--by", choices=["both", "words", "meaning"], help="default: both, or meaning to start from a document"
    )
    parser.add_argument(
        "--in",
        dest="files",
        metavar="FILE",
        type=typed_path,
        action="append",
        default=[],
        help="search this file or folder, and not the run's documents; can be repeated",
    )
    parser.add_argument(
        "--only", metavar="LABEL", action="append", help="find only documents with this label; can be repeated"
    )
    parser.add_argument("--exact", action="store_true", help="score every document of a large index in full")
    add_listing_options(parser)
    parser.add_argument("--trec", action="store_true", help="print TREC's run format")
    parser.add_argument("-o", "--output", type=typed_path, help=f"write the results to a file: {', '.join(SUFFIXES)}")
    add_file_options(parser, labels=True)
    options = parser.parse_intermixed_args(list(map(_spared, ["", *arguments], arguments)))
    if not options.files and not options.queries:
        refuse_file_options(options, "Name a file with --in. To start from a document's id, use --like.")
    if options.label and not (options.files and options.only):
        parser.error("--label names a column of the file given by --in. To find documents with a label, use --only")
    if [options.query, options.like, options.row, options.queries].count(None) != 3:
        parser.error("give one of: a query in quotes, --like ID, --row ROW, or --queries FILE")
    if options.json + options.trec + bool(options.output) > 1:
        parser.error("give at most one of --json, --trec and -o")
    options.by = options.by or ("meaning" if options.like is not None or options.row else "both")
    return options


def _spared(before: str, argument: str) -> str:
    """With a space in front of a query such as -printer, which argparse would take for options."""
    is_value = re.fullmatch(r"--[^=]*|-[ko]", before) and before not in ("--json", "--trec", "--exact")
    return argument if is_value or not re.match(r"-(?!-|[hko]$|k=?\d+$)", argument) else f" {argument}"


def main(arguments: list[str]) -> None:
    options = _parse(arguments)
    from docvecs.index.ranking import rank
    from docvecs.inference.model import load

    model = cache(partial(load, options.run))  # on demand, as words and stored vectors need none
    with ExitStack() as stack:
        documents, inputs = stack.enter_context(_documents(options, model))
        queries, query_files = _queries(options, documents)
        if options.output:
            from docvecs.disk.outputs import check_output
            from docvecs.runs.guard import guarded

            check_output(options.output, SUFFIXES)
            stack.enter_context(guarded([options.output], [options.run], inputs + query_files))
        answers = list(
            rank(
                documents,
                list(queries.values()),
                lambda texts: model().encode_strings(texts),
                options.k,
                options.by,
                options.only and _spellings(options.only, documents),
            )
        )
        hits = {name: answer.hits for name, answer in zip(queries, answers, strict=True)}
        if not any(hits.values()):
            nothing_found(_why_nothing(options, answers), options.json)
        if options.query is not None:
            _explain(queries["1"], answers[0], model if options.by == "meaning" else None)
        if unanswered := sum(not own for own in hits.values()):
            log.warning(f"{unanswered:,} of {len(hits):,} queries found nothing.")
        if options.output:
            write_hits(options.output, hits)
            log.info(f"Wrote {sum(map(len, hits.values())):,} results to {options.output}")
    if options.trec:
        print(trec_lines(hits), end="")
    elif not options.output:
        show_hits(hits, options.json, with_queries=bool(options.queries))


@contextmanager
def _documents(options: argparse.Namespace, model: Callable[[], "Model"]) -> Iterator[tuple["Collection", list[Path]]]:
    """What to search, and the files that it is in."""
    from docvecs.index.index import Index, is_index

    if is_index(options.run) and not options.files:
        with (index := Index(options.run)).reading(options.exact) as snapshot:
            yield snapshot, index.files
        return
    from docvecs.index.scan import FileDocuments, RunDocuments, Scan

    files = [open_file(path, options, labels_wanted=bool(options.only)) for path in options.files]
    source = FileDocuments(files, model) if files else RunDocuments(options.run)
    yield Scan(source), [path for file in files for path in file.paths]


def _queries(options: argparse.Namespace, documents: "Collection") -> tuple[dict[str, "Query"], list[Path]]:
    """By their ids, and the files that they were read from."""
    from docvecs.index.query import parse
    from docvecs.index.ranking import like_query
    from docvecs.strings import repaired

    if options.query is not None:
        return {"1": parse(repaired(options.query), documents.tokenizer)}, []
    if not options.queries:
        return {"1": like_query(documents, documents.find(options.like and repaired(options.like), options.row))}, []
    from docvecs.files.reading import open_documents

    # The options for reading are for the documents, if they are files too.
    file = (
        open_documents(options.queries, labels_wanted=False) if options.files else open_file(options.queries, options)
    )
    queries = {}
    for id, text in (row for frame in file.frames() for row in frame.select("id", "text").rows()):
        if id in queries:
            raise DocvecsError(f"{file.path}: several queries have the id {id!r}. Give each an id of its own.")
        queries[id] = parse(text, documents.tokenizer)
    return queries, file.paths


def _spellings(labels: list[str], documents: "Collection") -> list[str]:
    """Each file keeps the first spelling of a label that it has, which may be neither another file's nor this one."""
    from docvecs.index.collection import labels_in

    keys = set(map(label_key, labels))
    return [label for label in labels_in(documents) if label_key(label) in keys]


def _why_nothing(options: argparse.Namespace, answers: list["Answer"]) -> str:
    if options.queries:
        return "none of the queries matches a document."
    if not answers[0].is_understood:
        subject = "that document" if options.query is None else "the query"
        places = {"words": "is in any document", "meaning": "the model knows", "both": "a document or the model has"}
        return f"{subject} has no word that {places[options.by]}."
    if options.only:
        return f"no document that matches has the label {' or '.join(map(repr, options.only))}."
    return "no other document matches."


def _explain(query: "Query", answer: "Answer", model: Callable[[], "Model"] | None) -> None:
    for typed, meant in answer.corrections.items():
        log.info(f"No document has {typed!r}, so it was read as {meant!r}.")
    if model and not model().encoder.reads_unknown and (unknown := model().vocabulary.all_tokens([query.text])[0]):
        log.info(f"Ignored, as the model does not know them: {listed(unknown, 8)}")
    if answer.missing:
        log.info(f"In no document: {listed(answer.missing, 8)}")
