"""`docvecs encode`."""

from docvecs.cli.documents import add_file_options, encoded, open_file
from docvecs.cli.terminal import load_model, parser_for, protect_inputs
from docvecs.paths import typed_path


def main(arguments: list[str]) -> None:
    parser = parser_for("encode", "Turn a file of texts into vectors: one for each row, in order, with its id.")
    parser.add_argument("file", type=typed_path, help="a table, a text with a document a line, or a folder")
    parser.add_argument(
        "-o", "--output", type=typed_path, required=True, help="a .parquet, .npy, .csv, .tsv or .jsonl file"
    )
    add_file_options(parser)
    options = parser.parse_args(arguments)

    from docvecs.files.writing import check_output, write_vectors, written_paths
    from docvecs.progress import log

    check_output(options.output)
    file, outputs = open_file(options.file, options), written_paths(options.output)
    protect_inputs(outputs, options.run, file.paths)
    model = load_model(options.run)
    batches = ((frame["id"], vectors) for frame, vectors in encoded(model, file))
    rows = write_vectors(options.output, batches, model.dim)
    log.info(f"Wrote {rows:,} vectors of {model.dim} dimensions to {', and their ids to '.join(map(str, outputs))}")
