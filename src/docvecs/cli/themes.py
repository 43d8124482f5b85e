"""`docvecs themes`."""

import argparse
from typing import TYPE_CHECKING

from docvecs.cli.arguments import nothing_found, parser_for, positive
from docvecs.cli.file_options import add_file_options, encoded, open_file, refuse_file_options
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.strings import printable

if TYPE_CHECKING:
    import polars as pl

    from docvecs.files.reading import DocumentFile
    from docvecs.inference.model import Model
    from docvecs.themes.finding import Themes

TABLES = [".csv", ".parquet"]


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)

    import polars as pl

    from docvecs.disk.outputs import check_output, output_draft
    from docvecs.inference.model import load
    from docvecs.report.themes_page import themes_page
    from docvecs.report.themes_tables import terminal, write_table
    from docvecs.runs.document_parts import DocumentParts
    from docvecs.runs.folder import RunFolder
    from docvecs.runs.guard import guarded
    from docvecs.terminal.progress import log
    from docvecs.themes.finding import themes_of
    from docvecs.themes.names import CHARACTERS

    for path in options.output:
        check_output(path, TABLES if options.assign else [".html", *TABLES])
    if not options.assign:
        refuse_file_options(options, "Name one with --assign.")
    if not (run := RunFolder.around(options.run)) and (options.run / "model.json").is_file():
        raise DocvecsError(f"{options.run} is a model without documents. Give a run, or call docvecs.find_themes.")
    run = RunFolder.open(run.path if run else options.run)
    model, file = (load(run.path), open_file(options.assign, options)) if options.assign else (None, None)

    with guarded(options.output, [run.path], file.paths if file else []):
        documents = DocumentParts(run)
        vectors, opening = documents.vectors(), pl.col("text").fill_null("").str.head(CHARACTERS)
        themes = themes_of(vectors, lambda rows: documents.select(opening, rows=rows)["text"].to_list(), options.k)
        if not themes.themes:
            nothing_found(f"no document of {printable(str(run.path))} has a vector.", as_json=False)
        ids, themes = _assigned(themes, model, file) if model and file else (documents.select("id", "split"), themes)
        for path in options.output:  # before printing, which `| head` may cut short
            with output_draft(path) as draft:
                if path.suffix.lower() in TABLES:
                    write_table(draft, path.suffix.lower(), ids, themes)
                else:
                    draft.write_text(themes_page(run, themes, vectors, not options.no_text), "utf-8", newline="")
    print(terminal(themes, options.all), flush=True)
    wrote = f"Wrote {printable(', '.join(map(str, options.output)))}"
    log.info(f"\n{wrote if options.output else 'For a map and the documents, add -o themes.html or -o themes.csv.'}")


def _assigned(themes: "Themes", model: "Model", file: "DocumentFile") -> tuple["pl.DataFrame", "Themes"]:
    import numpy as np
    import polars as pl

    if not (parts := [(frame.select("id"), vectors) for frame, vectors in encoded(model, file)]):
        nothing_found(f"{printable(str(file.path))} has no documents.", as_json=False)
    ids, vectors = zip(*parts, strict=True)
    return pl.concat(ids), themes.assign_vectors(np.concatenate(vectors))


def _parser() -> argparse.ArgumentParser:
    parser = parser_for("themes", "Find and name the themes of a run's documents. No labels are used.")
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        type=typed_path,
        metavar="FILE",
        help="a page (.html), or each document's themes (.csv or .parquet); may be repeated",
    )
    parser.add_argument("-k", type=positive, help="how many themes (default: the documents decide)")
    parser.add_argument("--all", action="store_true", help="print both levels, each fine theme under its broad one")
    parser.add_argument("--no-text", action="store_true", help="keep documents' texts and ids off the page")
    parser.add_argument(
        "--assign", type=typed_path, metavar="FILE", help="put a file's documents into the run's themes"
    )
    add_file_options(parser)
    return parser
