"""What the themes page is given to show."""

from typing import Any

import numpy as np
import polars as pl

from docvecs.report.document_map import excerpt
from docvecs.report.page import page
from docvecs.report.projection import NEIGHBOURS, on_grid, tsne
from docvecs.report.runs import corpus_name
from docvecs.runs.document_parts import DocumentParts
from docvecs.runs.folder import RunFolder
from docvecs.terminal.progress import log
from docvecs.themes.centres import directions
from docvecs.themes.finding import Level, Themes, sample_of
from docvecs.themes.graph import neighbours

POINTS = 50_000
CHARACTERS, LONGEST_EXCERPT = 12_000_000, 4_000  # in all, and of one text
NEAREST, LABELS = 5, 100


def themes_page(run: RunFolder, themes: Themes, vectors: np.ndarray, with_text: bool = True) -> str:
    documents, rows = DocumentParts(run), _shown(themes, vectors)
    log.info(f"Mapping {len(rows):,} documents")
    units = directions(vectors[rows], themes.centres.origin)
    nearest = neighbours(units, NEIGHBOURS)
    # Each theme starts in one place, or the map would tear some of them apart.
    guide = themes.centres.broad[themes.broad.labels[rows]] + themes.centres.fine[themes.fine.labels[rows]] / 4
    length = min(CHARACTERS // len(rows), LONGEST_EXCERPT)
    texts = documents.select("id", excerpt(length), rows=rows).to_dict(as_series=False) if with_text else {}
    labels = documents.select("labels")["labels"]
    data = {
        "title": corpus_name(run.read("config.yaml")["data"]),
        "total": len(vectors),
        "placed": int((themes.labels >= 0).sum()),
        "excerpt": length if any(len(text) > length for text in texts.get("text", [])) else None,
        "broad": _themes(themes.broad, rows),
        "fine": _themes(themes.fine, rows),
        "documents": {
            **on_grid(tsne(units, nearest, guide)),
            **texts,
            "fine": themes.fine.labels[rows].tolist(),
            "fit": (themes.fine.fit[rows] * 100).round().astype(int).tolist(),
            "nearest": nearest[1][:, :NEAREST].tolist(),
            "labels": labels.gather(rows).to_list() if labels.list.len().sum() else None,
        },
        **_labels(labels, themes.fine.labels),
    }
    return page("themes", data, [])


def _shown(themes: Themes, vectors: np.ndarray) -> np.ndarray:
    """The typical documents, and a random sample of the others."""
    typical = np.unique([row for level in (themes.broad, themes.fine) for each in level.themes for row in each.typical])
    others = np.setdiff1d(sample_of(vectors, POINTS), typical)
    return np.union1d(typical, np.random.default_rng(0).permutation(others)[: max(POINTS - len(typical), 0)])


def _themes(level: Level, rows: np.ndarray) -> list[dict[str, Any]]:
    return [theme._asdict() | {"typical": rows.searchsorted(theme.typical).tolist()} for theme in level.themes]


def _labels(labels: pl.Series, fine: np.ndarray) -> dict[str, Any]:
    """How all the documents of the commonest labels fall across the fine themes."""
    pairs = (
        pl.DataFrame({"name": labels, "fine": fine}).filter(pl.col("fine") >= 0).explode("name", empty_as_null=False)
    )
    counts = pairs.drop_nulls().group_by("name", "fine").len().sort("fine")
    by_label = counts.group_by("name").agg("fine", counts="len", size=pl.sum("len"))
    commonest = by_label.sort("size", "name", descending=[True, False]).head(LABELS)
    return {"labels": commonest.to_dicts(), "labelCount": len(by_label)}
