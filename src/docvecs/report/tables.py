"""The leaderboards for a terminal, and as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl
from rich.cells import cell_len

from docvecs.report.leaderboard import FIT_TIME, PAIRED, Board, Entry, settings_text
from docvecs.report.summary import SCORES
from docvecs.report.wording import caption, difference_parts, metric_title, score_parts, verdict
from docvecs.strings import printable

_TEXT_COLUMNS = ("model", "settings")
_LATEX = {
    **{letter: rf"\{letter}" for letter in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "Δ": r"$\Delta$",
    "†": r"$^\dagger$",
}


def terminal(boards: list[Board], every: bool) -> str:
    """Only the main columns, so that it fits a wide terminal."""
    blocks = []
    for board in boards:
        scores = [key for key in board.metrics if key.startswith(board.split)]
        main = [key for key in scores if key.endswith(("/map", "/accuracy"))] or scores[:1]
        metrics = [key for key in board.metrics if key in (board.criterion, *main, FIT_TIME)]
        rows = _rows(board, every, metrics, printable, paired=main[:1])
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell + padding if title in _TEXT_COLUMNS else padding + cell
                for title, cell, width in zip(rows[0], row, widths, strict=True)
                for padding in [" " * (width - cell_len(cell))]
            ).rstrip()
            for row in rows
        ]
        heading = printable(f"{board.title}: {verdict(board)}")
        blocks.append("\n".join([heading, "", *lines, "", caption(board), *map(printable, board.notes)]))
    return "\n\n".join(blocks)


def markdown(boards: list[Board], every: bool) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#!:@]|(?<=www)\.)", r"\\\1", printable(text))

    blocks = []
    for board in boards:
        header, *rows = _rows(board, every, board.metrics, escaped)
        rule = [":--" if title in _TEXT_COLUMNS else "--:" for title in header]
        table = "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
        notes = escaped(" ".join([caption(board), *board.notes]))
        blocks.append(f"### {escaped(board.title)}\n\n{table}\n\n{notes}\n")
    return "\n".join(blocks)


def latex(boards: list[Board], every: bool) -> str:
    def escaped(text: str) -> str:
        # At the start of a row, [ or * would be read as part of the line break before it.
        return re.sub(r"^[\[*]", r"{\g<0>}", printable(text).translate(str.maketrans(_LATEX)))

    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for board in boards:
        header, *rows = _rows(board, every, board.metrics, escaped)
        alignment = "".join("l" if title in _TEXT_COLUMNS else "r" for title in header)
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escaped(' '.join([f'{board.title}.', caption(board), *board.notes]))}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(header) + r" \\ \midrule",
            *(" & ".join(row) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
            "",
        ]
    return "\n".join(lines)


def csv(boards: list[Board], every: bool) -> str:
    """One table for all the corpora, with unrounded numbers."""
    rows = [_record(board, rank, entry) for board in boards for rank, entry in enumerate(board.shown(every), 1)]
    # A quote disarms a formula, also after a separator that some spreadsheet would split the cell at.
    disarmed = pl.col(pl.String).str.replace_all(r"(^|[;,])([\s\"]*[=+\-@])", "$1'$2")
    table = pl.DataFrame(rows, infer_schema_length=None).with_columns(disarmed)
    unpublished = [column.name for column in table.select("^.*_paper$") if column.is_null().all()]
    return table.drop(unpublished).select(pl.exclude("runs"), "runs").write_csv()


EXPORTS = {".csv": csv, ".md": markdown, ".tex": latex}


def _record(board: Board, rank: int, entry: Entry) -> dict[str, Any]:
    record: dict[str, Any] = {
        "corpus": printable(board.title),
        "rank": rank if entry.is_ranked else None,
        "model": printable(entry.model),
        "settings": printable(settings_text(entry.swept)),
        "seeds": len(entry.runs),
    }
    for key in board.metrics:
        mean, sd, _, paper = entry.scores.get(key) or [None] * 4
        record |= {key: mean, f"{key}_sd": sd, f"{key}_paper": paper}
        if key in PAIRED:
            names = [f"{key}_difference{part}" for part in ("", "_low", "_high", "_covers_seeds")]
            record |= zip(names, entry.differences.get(key) or [None] * 4, strict=True)
    return record | {"runs": printable(" ".join(str(run.folder.path) for run in entry.runs))}


def _rows(
    board: Board, every: bool, metrics: list[str], escaped: Callable[[str], str], paired: list[str] = PAIRED
) -> list[list[str]]:
    """The header and a row for each entry, without the columns that would be empty."""
    entries = board.shown(every)
    columns = [
        ["rank", *(str(rank) if entry.is_ranked else "" for rank, entry in enumerate(entries, 1))],
        ["model", *(entry.model for entry in entries)],
        ["settings", *(settings_text(entry.swept) for entry in entries)],
        ["seeds", *(str(len(entry.runs)) for entry in entries)],
    ]
    for key in metrics:
        scores = [score_parts(entry, key) for entry in entries]
        columns.append([metric_title(key), *(f"{mean} {spread}".strip() for mean, spread, _ in scores)])
        columns.append(["paper", *(paper for _, _, paper in scores)])
        if key in paired:
            differences = (difference_parts(entry.differences.get(key)) for entry in entries)
            columns.append([f"Δ {SCORES[key.partition('/')[2]]}", *(" ".join(parts).strip() for parts in differences)])
    filled = [column for column in columns if any(column[1:])]
    return [list(map(escaped, row)) for row in zip(*filled, strict=True)]
