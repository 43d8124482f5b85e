"""The comparison page: one file that holds its data, its code and plotly.js."""

import json
from importlib.resources import files
from string import Template
from typing import Any

import polars as pl
from plotly.offline import get_plotlyjs

from docvecs.report.document_map import document_maps, map_size
from docvecs.report.leaderboard import Board, Entry, differing, lower_is_better, setting_text, settings_text
from docvecs.report.tables import EXPORTS
from docvecs.report.wording import caption, difference_parts, entry_name, metric_title, score_parts, verdict


def page(boards: list[Board], skipped: list[str], every: bool = False, with_text: bool = True) -> str:
    size = map_size(boards)
    data = {
        "boards": [_board(board) | {"map": document_maps(board, size, with_text)} for board in boards],
        "skipped": skipped,
        "every": every,
    }

    def asset(name: str) -> str:
        return (files("docvecs.report") / "assets" / name).read_text("utf-8")

    return Template(asset("page.html")).substitute(
        style=asset("page.css"),
        plotly=get_plotlyjs(),
        # With no "<" in it, nothing in the data can end its script element.
        data=json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", r"\u003c"),
        script="\n".join(map(asset, ["common.js", "tables.js", "charts.js", "map.js", "page.js"])),
    )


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
        "metrics": [{"key": key, "title": metric_title(key), "lower": lower_is_better(key)} for key in board.metrics],
        "swept": list(swept),
        "settings": settings,
        "entries": [_entry(entry, board, settings) for entry in board.entries],
        "exports": {
            suffix: {"picked": export([board], False), "every": export([board], True)}
            for suffix, export in EXPORTS.items()
        },
    }


def _entry(entry: Entry, board: Board, settings: list[str]) -> dict[str, Any]:
    words = _tables(entry, "nearest_words")
    return {
        "model": entry.model,
        "name": entry_name(entry),
        "swept": settings_text(entry.swept),
        "ranked": entry.is_ranked,
        "outdone": entry.outdone,
        "seeds": [run.seed for run in entry.runs],
        "settings": {key: setting_text(entry.settings[key]) for key in settings if key in entry.settings},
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
        "words": words[0].rows() if words else [],
    }


def _tables(entry: Entry, name: str) -> list[pl.DataFrame]:
    return [run.tables[name] for run in entry.runs if name in run.tables]


def _mean_curve(tables: list[pl.DataFrame], x: str) -> dict[str, list[float | None]]:
    if not tables:
        return {}
    mean = pl.concat(tables, how="diagonal_relaxed").group_by(x).mean().sort(x).cast(pl.Float64)
    return mean.select(pl.when(pl.all().is_finite()).then(pl.all().round_sig_figs(5))).to_dict(as_series=False)
