"""The words and number formats that the terminal, the exports and the page share."""

from docvecs.report.leaderboard import FIT_TIME, PAIRED, Board, Entry, settings_text
from docvecs.report.paired import Difference
from docvecs.report.summary import SCORES

ONE_SEED = "†"


def metric_title(key: str) -> str:
    split, _, name = key.partition("/")
    return "fit seconds" if key == FIT_TIME else f"{split} {SCORES[name]}"


def score_parts(entry: Entry, key: str) -> tuple[str, str, str]:
    """The mean, the spread and the paper's figure. Each is empty if there is none."""
    if not (score := entry.scores.get(key)):
        return "", "", ""
    style = ".1f" if abs(score.mean) >= 10 else ".2f" if key == FIT_TIME else ".3f"
    spread = "" if score.sd is None else f"± {score.sd:{style}}"
    if score.seeds < len(entry.runs):
        spread = f"{spread} (n={score.seeds})".strip()
    return f"{score.mean:{style}}", spread, "" if score.paper is None else f"{score.paper:{style}}"


def difference_parts(difference: Difference | None) -> tuple[str, str]:
    """The mean and the interval."""
    if not difference:
        return "", ""
    mean, low, high, covers_seeds = difference
    return f"{mean:+.3f}", f"[{low:+.3f}, {high:+.3f}]{'' if covers_seeds else ONE_SEED}"


def entry_name(entry: Entry) -> str:
    return f"{entry.model} ({settings_text(entry.swept)})" if entry.swept else entry.model


def verdict(board: Board) -> str:
    """What won, and whether its lead over the next model holds on the test split."""
    if not board.criterion:
        return "These runs have no validation score to rank them by."
    leader, *others = board.shown(every=False)
    others = others or board.entries[1:]
    if not others:
        return f"{entry_name(leader)} is alone on this corpus."
    lead = f"{entry_name(leader)} leads on {metric_title(board.criterion)}."
    preferred = board.criterion.replace("val/", "test/")
    key = next((key for key in [preferred, *PAIRED] if key in others[0].differences), None)
    if not key:
        return lead
    difference = others[0].differences[key]
    judgement = "more than noise" if difference.is_clear else "within noise"
    if difference.is_clear and not difference.covers_seeds:
        judgement = "more than the documents' noise; run more seeds to rule out a lucky one"
    return (
        f"{lead} On {metric_title(key)} it is {abs(difference.mean):.3f} "
        f"{'behind' if difference.mean > 0 else 'ahead of'} {entry_name(others[0])}, "
        f"which is {judgement}."
    )


def caption(board: Board) -> str:
    lines = ["Mean ± standard deviation over seeds."]
    if board.criterion:
        lines.append(f"Settings are picked and rows are ranked by {metric_title(board.criterion)}.")
    if board.split == "val":
        lines.append("No run has test scores.")
    if differences := [found for entry in board.entries for found in entry.differences.values()]:
        lines.append("Δ is the difference from rank 1, with a paired 95% interval over documents and seeds.")
    if not all(found.covers_seeds for found in differences):
        lines.append(f"{ONE_SEED} One side has a single seed, whose luck the interval leaves out.")
    return " ".join(lines)
