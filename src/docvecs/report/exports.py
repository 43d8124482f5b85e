"""The leaderboards for a terminal, and as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import polars as pl

from docvecs.report.leaderboard import FIT_TIME, Board, Entry, settings_text
from docvecs.report.summary import SCORES
from docvecs.report.wording import caption, difference_parts, entry_name, metric_title, model_name, score_parts, verdict
from docvecs.strings import printable
from docvecs.terminal.tabulation import table

MARKDOWN_MARK = "<!-- docvecs compare -->"  # so that the table is not read as a document of the folder that it is in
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
    "‡": r"$^\ddagger$",
}
# All but ASCII and the accented letters of LaTeX's default fonts: any other character stops pdflatex.
_NOT_IN_LATEX = re.compile("[^ -~À-ÖØ-öø-ſ]|[ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ]")


class Parts(NamedTuple):
    """An exported table, with its rows apart so that the page can put them in the order that it shows."""

    head: list[str]
    rows: list[str]
    tail: list[str]


def terminal(boards: list[Board], every: bool) -> str:
    """Only the main columns, so that it fits a wide terminal."""
    blocks = []
    for board in boards:
        metrics = [key for key in board.metrics if key in (board.criterion, *board.paired, FIT_TIME)]
        header, *rows = _rows(board, every, metrics, [board.headline])
        laid_out = table(header, rows, right=[at for at, title in enumerate(header) if title not in _TEXT_COLUMNS])
        notes = map(printable, [caption(board), *board.notes])
        blocks.append("\n".join([printable(f"{board.title}: {verdict(board)}"), "", laid_out, "", *notes]))
    return "\n\n".join(blocks)


def export(suffix: str, boards: list[Board], every: bool) -> str:
    return "\n".join(
        "".join(f"{line}\n" for part in parts for line in part) for parts in EXPORTS[suffix](boards, every)
    )


def _markdown(boards: list[Board], every: bool) -> list[Parts]:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#!:@]|(?<=www)\.)", r"\\\1", printable(text))

    def parts(board: Board) -> Parts:
        cells = _rows(board, every, board.metrics, board.paired)
        header, *rows = (f"| {' | '.join(map(escaped, row))} |" for row in cells)
        rule = f"| {' | '.join(':--' if title in _TEXT_COLUMNS else '--:' for title in cells[0])} |"
        notes = escaped(" ".join([caption(board), *board.notes]))
        return Parts([MARKDOWN_MARK, f"### {escaped(board.title)}", "", header, rule], rows, ["", notes])

    return list(map(parts, boards))


def _latex(boards: list[Board], every: bool) -> list[Parts]:
    """Only the score that ranks, so that it fits an article's line at a size that can be read."""

    def escaped(text: str) -> str:
        text = printable(text).translate(str.maketrans(_LATEX))
        text = _NOT_IN_LATEX.sub(lambda found: rf"\allowbreak(U+{ord(found[0]):04X})", text)
        return re.sub(r"^[\[*]", r"{\g<0>}", text)  # either would be read as part of the line break before it

    def parts(board: Board) -> Parts:
        metrics = [key for key in board.metrics if key == board.headline]
        cells = _rows(board, every, metrics, metrics, settings_apart=False)
        header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in cells)
        alignment = "".join(r">{\raggedright\arraybackslash}X" if title == "model" else "r" for title in cells[0])
        head = [
            r"% Needs \usepackage{booktabs,tabularx}",
            r"\begin{table}",
            rf"\caption{{{escaped(' '.join([f'{board.title}.', caption(board), *board.notes]))}}}",
            r"\small\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabularx}}{{\linewidth}}{{{alignment}}}",
            r"\toprule",
            header,
            r"\midrule",
        ]
        return Parts(head, rows, [r"\bottomrule", r"\end{tabularx}", r"\end{table}"])

    return list(map(parts, boards))


def _csv(boards: list[Board], every: bool) -> list[Parts]:
    """One table for all the corpora, with unrounded numbers."""
    records = [_record(board, rank, entry) for board in boards for rank, entry in enumerate(board.shown(every), 1)]
    frame = disarmed(pl.DataFrame(records, infer_schema_length=None))
    unpublished = [column.name for column in frame.select("^.*_paper$") if column.is_null().all()]
    header, *rows = frame.drop(unpublished).select(pl.exclude("runs"), "runs").write_csv().splitlines()
    return [Parts([header], rows, [])]


def disarmed(frame: pl.DataFrame) -> pl.DataFrame:
    """With a quote before each formula, also after a separator that some spreadsheet would split the cell at."""
    return frame.with_columns(pl.col(pl.String).str.replace_all(r"(^|[;,\t\r\n])([\s\"]*[=+\-@])", "$1'$2"))


EXPORTS: dict[str, Callable[[list[Board], bool], list[Parts]]] = {".csv": _csv, ".md": _markdown, ".tex": _latex}


def _record(board: Board, rank: int, entry: Entry) -> dict[str, Any]:
    record: dict[str, Any] = {
        "corpus": printable(board.title),
        "rank": rank if entry.is_ranked else None,
        "model": printable(entry.model),
        "settings": printable(settings_text(entry.swept)),
        "outside_knowledge": printable(" ".join(entry.outside_knowledge)),
        "seeds": len(entry.runs),
    }
    for key in board.metrics:
        mean, sd, _, paper = entry.scores.get(key) or [None] * 4
        record |= {key: mean, f"{key}_sd": sd, f"{key}_paper": paper}
        if key in board.paired:
            names = [f"{key}_difference{part}" for part in ("", "_low", "_high", "_covers_seeds")]
            record |= zip(names, entry.differences.get(key) or [None] * 4, strict=True)
    return record | {"runs": printable(" ".join(str(run.folder.path) for run in entry.runs))}


def _rows(
    board: Board, every: bool, metrics: list[str], paired: Collection[str | None], settings_apart: bool = True
) -> list[list[str]]:
    """The header and a row for each entry, without the columns that would be empty."""
    entries = board.shown(every)
    columns = [
        ["rank", *(str(rank) if entry.is_ranked else "" for rank, entry in enumerate(entries, 1))],
        ["model", *map(model_name if settings_apart else entry_name, entries)],
        ["settings", *(settings_text(entry.swept) if settings_apart else "" for entry in entries)],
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
    return [list(row) for row in zip(*filled, strict=True)]
