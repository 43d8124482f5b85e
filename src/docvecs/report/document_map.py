"""The same sample of a corpus's documents, laid out by each model."""

from typing import Any

import numpy as np
import polars as pl

from docvecs.report.leaderboard import Board
from docvecs.report.projection import on_grid, tsne
from docvecs.report.runs import UNREADABLE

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
        path = entry.runs[0].folder.documents
        try:
            table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
            total = table.select(pl.len()).collect().item()
            rows = np.random.default_rng(0).choice(total, min(size, total), replace=False)
            sample = table.filter(pl.row_index().is_in(rows.tolist()))
            vectors = sample.select("vector").collect(engine="streaming")["vector"].to_numpy()
            documents = documents or sample.select(_described(with_text)).collect(engine="streaming").to_dicts()
        except UNREADABLE:
            unreadable.append(f"{path} is missing or damaged, so {entry.model} has no map.")
            continue
        layouts.append({"entry": index, **on_grid(tsne(vectors))})
    return {"documents": documents, "layouts": layouts, "notes": unreadable}


def _described(with_text: bool) -> list[pl.Expr]:
    text = pl.col("text").fill_null("")
    excerpt = pl.when(text.str.len_chars() > EXCERPT).then(text.str.head(EXCERPT) + "…").otherwise(text)
    return [pl.col("labels"), *([pl.col("id"), excerpt] if with_text else [])]
