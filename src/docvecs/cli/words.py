"""`docvecs words`."""

import argparse
import difflib
from typing import TYPE_CHECKING

from docvecs.cli.arguments import add_listing_options, nothing_found, parser_for, show
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError

if TYPE_CHECKING:
    import numpy as np

    from docvecs.inference.model import Model
    from docvecs.text.vocabulary import Vocabulary


def main(arguments: list[str]) -> None:
    parser = parser_for("words", "List a word's neighbours by cosine, or export all the word vectors.")
    parser.add_argument("word", nargs="?", help="the word whose neighbours to list")
    parser.add_argument(
        "-o",
        "--output",
        type=typed_path,
        help="export in word2vec's format: .txt or .vec, or .bin for binary",
    )
    parser.add_argument("--table", default="global", help="which word table (default: global)")
    add_listing_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if (options.word is None) == (options.output is None):
        parser.error("give one of: a word, or -o OUTPUT")

    if options.output:
        return _export(options)
    from docvecs.inference.nearest import nearest

    model, table = _load(options)
    if (row := _look_up(options.word, model.vocabulary)) is None:
        close = difflib.get_close_matches(options.word.lower(), model.words, 1, cutoff=0.8)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        nothing_found(f"the model does not know the word {options.word!r}.{hint}", options.json)
    if not (found := nearest(table[row], table, options.k, skip=row)):
        nothing_found(f"the model has no vectors to compare {options.word!r} with.", options.json)
    results = [{"word": model.words[other], "score": round(score, 6)} for other, score in found]
    show(results, ["score", "word"], options.json)


def _load(options: argparse.Namespace) -> tuple["Model", "np.ndarray"]:
    from docvecs.inference.model import load

    model = load(options.run)
    if (table := model.word_tables.get(options.table)) is None:
        raise DocvecsError(
            f"{model.name} has no word table {options.table!r}. Choose from: {', '.join(model.word_tables)}."
        )
    return model, table


def _export(options: argparse.Namespace) -> None:
    from docvecs.disk.outputs import check_output
    from docvecs.files import word2vec
    from docvecs.runs.guard import guarded
    from docvecs.terminal.progress import log

    check_output(options.output, word2vec.SUFFIXES)
    model, table = _load(options)
    with guarded([options.output], [options.run]):
        word2vec.write_word_vectors(options.output, model.words, table)
    log.info(f"Wrote {len(table):,} word vectors of {table.shape[1]} dimensions to {options.output}")


def _look_up(word: str, vocabulary: "Vocabulary") -> int | None:
    """The word's id, in whatever case or normal form it was typed."""
    parts = vocabulary.tokenizer.words(word)
    whole = max(parts, key=len, default="")  # a pair of Chinese characters also yields each alone
    row = int(vocabulary.find([whole])[0])
    return row if row >= 0 and all(part in whole for part in parts) else None
