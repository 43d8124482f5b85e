"""`docvecs encode`."""

from docvecs.cli.arguments import parser_for
from docvecs.cli.file_options import add_file_options, encoded, open_file
from docvecs.disk.paths import typed_path


def main(arguments: list[str]) -> None:
    parser = parser_for("encode", "Turn a file of texts into vectors: one for each row, in order, with its id.")
    parser.add_argument(
        "file", type=typed_path, help="a table, a text with a document a line, a mail, a page or a folder"
    )
    parser.add_argument(
        "-o", "--output", type=typed_path, required=True, help="a .parquet, .npy, .csv, .tsv or .jsonl file"
    )
    add_file_options(parser)
    options = parser.parse_args(arguments)

    from docvecs.disk.outputs import check_output
    from docvecs.files.writing import WRITERS, write_vectors, written_paths
    from docvecs.inference.model import load
    from docvecs.runs.guard import guarded
    from docvecs.terminal.progress import log

    check_output(options.output, WRITERS)
    file, outputs = open_file(options.file, options), written_paths(options.output)
    model = load(options.run)
    with guarded(outputs, [options.run], file.paths):
        batches = ((frame["id"], vectors) for frame, vectors in encoded(model, file))
        rows = write_vectors(options.output, batches, model.dim)
    log.info(f"Wrote {rows:,} vectors of {model.dim} dimensions to {', and their ids to '.join(map(str, outputs))}")
