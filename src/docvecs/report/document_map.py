"""The same sample of a corpus's documents, laid out by each model."""

from typing import Any

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.report.leaderboard import Board
from docvecs.report.projection import on_grid, tsne
from docvecs.runs.document_parts import DocumentParts

MAX_DOCUMENTS, MIN_DOCUMENTS = 1_000, 200
POINTS = 5_000  # in all of a page's maps: t-SNE's time grows with them
EXCERPT = 280


def map_size(boards: list[Board]) -> int:
    maps = sum(len({entry.family for entry in board.entries}) for board in boards)
    return max(MIN_DOCUMENTS, min(MAX_DOCUMENTS, POINTS // maps))


def document_maps(board: Board, size: int, with_text: bool) -> dict[str, Any]:
    """The sample, and its points for the first seed of each model's best entry."""
    documents: list[dict[str, Any]] = []
    layouts, unreadable, families = [], [], set()
    for index, entry in enumerate(board.entries):
        if entry.family in families:
            continue
        families.add(entry.family)
        saved = DocumentParts(entry.runs[0].folder)
        try:
            rows = np.random.default_rng(0).choice(len(saved), min(size, len(saved)), replace=False)
            vectors = saved.select("vector", rows=rows)["vector"].to_numpy()
            texts = [pl.col("id"), excerpt(EXCERPT)] if with_text else []
            documents = documents or saved.select("labels", *texts, rows=rows).to_dicts()
        except DocvecsError:
            unreadable.append(f"{saved.path} is missing or damaged, so {entry.model} has no map.")
            continue
        layouts.append({"entry": index, **on_grid(tsne(vectors))})
    return {"documents": documents, "layouts": layouts, "notes": unreadable}


def excerpt(length: int) -> pl.Expr:
    text = pl.col("text").fill_null("")
    return pl.when(text.str.len_chars() > length).then(text.str.head(length) + "…").otherwise(text)
