"""Writing word vectors in word2vec's text and binary formats."""

from pathlib import Path

import numpy as np
import polars as pl

from docvecs.disk.outputs import output_draft

SUFFIXES = (".txt", ".vec", ".bin")


def write_word_vectors(path: Path, words: list[str], vectors: np.ndarray) -> None:
    with output_draft(path) as draft, draft.open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        if path.suffix.lower() == ".bin":
            for word, vector in zip(words, vectors.astype("<f4", copy=False), strict=True):
                file.write(b"%s %s\n" % (word.encode(), vector.tobytes()))
        else:
            file.flush()
            table = pl.from_numpy(vectors, orient="row").insert_column(0, pl.Series("word", words))
            table.write_csv(file, separator=" ", include_header=False, quote_style="never")
