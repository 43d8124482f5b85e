"""A small corpus with planted topics."""

import numpy as np
import polars as pl


def planted(n_documents=240, n_topics=4, seed=0):
    """Texts and labels. A text mixes its topic's own words, such as topic2word7, with words common to all."""
    rng = np.random.default_rng(seed)
    labels = [f"topic{number % n_topics}" for number in range(n_documents)]
    texts = [
        " ".join(
            f"{label}word{rng.integers(25)}" if rng.random() < 0.5 else f"common{rng.integers(30)}"
            for _ in range(rng.integers(20, 70))
        )
        for label in labels
    ]
    return texts, labels


def write_planted(path, n_documents=240, seed=0):
    """The same as a CSV file with the columns id, text and label."""
    texts, labels = planted(n_documents, seed=seed)
    ids = [f"{path.stem}-{number}" for number in range(n_documents)]
    pl.DataFrame({"id": ids, "text": texts, "label": labels}).write_csv(path)
    return path
