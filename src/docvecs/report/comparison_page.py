"""What the comparison page is given to show."""

from typing import Any

import polars as pl
from plotly.offline import get_plotlyjs

from docvecs.report.document_map import document_maps, map_size
from docvecs.report.exports import EXPORTS
from docvecs.report.leaderboard import Board, Entry, differing, lower_is_better, setting_text, settings_text
from docvecs.report.page import page
from docvecs.report.runs import Run
from docvecs.report.summary import SCORES
from docvecs.report.wording import caption, difference_parts, entry_name, metric_title, model_name, score_parts, verdict

SCRIPTS = ["compare_plotting.js", "compare_tables.js", "compare_charts.js", "compare_maps.js"]


def comparison_page(boards: list[Board], skipped: list[str], every: bool = False, with_text: bool = True) -> str:
    size = map_size(boards)
    data = {
        "boards": [_board(board) | {"map": document_maps(board, size, with_text)} for board in boards],
        "skipped": skipped,
        "every": every,
        "scoreTitles": {f"val/{name}": metric_title(f"val/{name}") for name in SCORES},
    }
    return page("compare", data, SCRIPTS, get_plotlyjs())


def _board(board: Board) -> dict[str, Any]:
    swept = dict.fromkeys(key for entry in board.entries for key in entry.swept)
    settings = list(dict.fromkeys([*swept, *differing([entry.settings for entry in board.entries])]))
    return {
        "title": board.title,
        "criterion": board.criterion,
        "documents": board.entries[0].runs[0].metrics.get("data/documents"),
        "verdict": verdict(board),
        "caption": caption(board),
        "notes": board.notes,
        "split": board.split,
        "headline": board.headline,
        "metrics": [{"key": key, "title": metric_title(key), "lower": lower_is_better(key)} for key in board.metrics],
        "swept": list(swept),
        "settings": settings,
        "entries": [_entry(entry, board, settings) for entry in board.entries],
        "exports": {
            suffix: {"picked": export([board], False)[0]._asdict(), "every": export([board], True)[0]._asdict()}
            for suffix, export in EXPORTS.items()
        },
    }


def _entry(entry: Entry, board: Board, settings: list[str]) -> dict[str, Any]:
    words, chosen = _tables(entry, "nearest_words"), entry.swept | entry.settings
    return {
        "model": model_name(entry),
        "name": entry_name(entry),
        "swept": settings_text(entry.swept),
        "ranked": entry.is_ranked,
        "outdone": entry.outdone,
        "seeds": [run.seed for run in entry.runs],
        "settings": {key: setting_text(chosen[key]) for key in settings if key in chosen},
        "scores": {
            key: entry.scores[key]._asdict() | {"text": score_parts(entry, key)}
            for key in board.metrics
            if key in entry.scores
        },
        "differences": {
            key: found._asdict() | {"clear": found.is_clear, "text": difference_parts(found)}
            for key, found in entry.differences.items()
        },
        "curve": _mean_curve(_tables(entry, f"{board.split}/curve"), "recall"),
        "history": _mean_curve(_tables(entry, "history"), "epoch"),
        "validation": _mean_curve([_validation(run) for run in entry.runs if "validation" in run.tables], "epoch"),
        "words": words[0].rows() if words else [],
    }


def _tables(entry: Entry, name: str) -> list[pl.DataFrame]:
    return [run.tables[name] for run in entry.runs if name in run.tables]


def _validation(run: Run) -> pl.DataFrame:
    """The points from during the fit, ended by the scores after it."""
    during = run.tables["validation"]
    if "history" not in run.tables:
        return during
    end = run.tables["history"]["epoch"].max()
    after = {"epoch": end} | {key: run.metrics[key] for key in during.columns if key in run.metrics}
    return pl.concat([during.filter(pl.col("epoch") < end), pl.DataFrame([after])], how="diagonal_relaxed")


def _mean_curve(tables: list[pl.DataFrame], x: str) -> dict[str, list[float | None]]:
    if not tables:
        return {}
    mean = pl.concat(tables, how="diagonal_relaxed").group_by(x).mean().sort(x).cast(pl.Float64)
    return mean.select(pl.when(pl.all().is_finite()).then(pl.all().round_sig_figs(5))).to_dict(as_series=False)
