"""`docvecs compare`."""

import argparse
from pathlib import Path

from docvecs.disk.outputs import check_output, output_draft
from docvecs.errors import DocvecsError
from docvecs.report.comparison_page import comparison_page
from docvecs.report.exports import EXPORTS, export, terminal
from docvecs.report.leaderboard import DEFAULT_CRITERIA, leaderboards
from docvecs.report.runs import read_runs
from docvecs.report.summary import SCORES
from docvecs.runs.guard import guarded
from docvecs.strings import printable
from docvecs.terminal.progress import log

SUFFIXES = [".html", *EXPORTS]


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    outputs = options.output or [Path("report.html")]
    for path in outputs:
        check_output(path, SUFFIXES)
    runs, skipped = read_runs(options.folders)
    for reason in skipped:
        log.warning(f"Skipped: {printable(reason)}")
    if not runs:
        folders = printable(", ".join(map(str, options.folders)))
        raise DocvecsError(f"There is no finished run in {folders}. Give the folder that out= named.")
    boards = leaderboards(runs, options.by)
    with guarded(outputs, [run.folder.path for run in runs]):
        for path in outputs:  # before printing, which `| head` may cut short
            if (suffix := path.suffix.lower()) in EXPORTS:
                text = export(suffix, boards, options.all)
            else:
                text = comparison_page(boards, skipped, options.all, not options.no_text)
            with output_draft(path) as draft:
                draft.write_text(text, "utf-8", newline="")
    print(terminal(boards, options.all), flush=True)
    log.info(f"\nWrote {printable(', '.join(map(str, outputs)))}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="docvecs compare", description="Rank runs, and write a page that compares them."
    )
    parser.add_argument(
        "folders", nargs="*", type=Path, default=[Path("runs")], help="runs, or folders above them (runs)"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        type=Path,
        metavar="FILE",
        help=f"a file ending in {', '.join(SUFFIXES)}; may be repeated (report.html)",
    )
    parser.add_argument(
        "--by",
        type=lambda name: name.removeprefix("val/"),
        choices=SCORES,
        metavar="SCORE",
        help=f"the validation score that picks settings and ranks: {', '.join(SCORES)} (the first of "
        f"{', '.join(DEFAULT_CRITERIA)} that the runs have)",
    )
    parser.add_argument("--all", action="store_true", help="a row for every setting, not each model's best")
    parser.add_argument("--no-text", action="store_true", help="keep documents' texts and ids off the page")
    return parser
