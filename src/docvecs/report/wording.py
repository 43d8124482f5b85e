"""The words and number formats that the terminal, the exports and the page share."""

from docvecs.report.leaderboard import FIT_TIME, Board, Entry, difference, lower_is_better, settings_text
from docvecs.report.paired import Difference
from docvecs.report.summary import SCORES

ONE_SEED, OUTSIDE_KNOWLEDGE = "†", "‡"


def metric_title(key: str) -> str:
    split, _, name = key.partition("/")
    return "fit seconds" if key == FIT_TIME else f"{split} {SCORES[name]}"


def _style(key: str, value: float) -> str:
    return ".1f" if abs(value) >= 10 else ".2f" if key == FIT_TIME else ".3f"


def score_parts(entry: Entry, key: str) -> tuple[str, str, str]:
    """The mean, the spread and the paper's figure. Each is empty if there is none."""
    if not (score := entry.scores.get(key)):
        return "", "", ""
    style = _style(key, score.mean)
    spread = "" if score.sd is None else f"± {score.sd:{style}}"
    if score.seeds < len(entry.runs):
        spread = f"{spread} (n={score.seeds})".strip()
    return f"{score.mean:{style}}", spread, "" if score.paper is None else f"{score.paper:{style}}"


def difference_parts(difference: Difference | None) -> tuple[str, str]:
    """The mean and the interval."""
    if not difference:
        return "", ""
    mean, low, high, covers_seeds = difference
    return f"{mean:+z.3f}", f"[{low:+.3f}, {high:+.3f}]{'' if covers_seeds else ONE_SEED}"


def model_name(entry: Entry) -> str:
    return entry.model + (OUTSIDE_KNOWLEDGE if entry.outside_knowledge else "")


def entry_name(entry: Entry) -> str:
    return f"{model_name(entry)} ({settings_text(entry.swept)})" if entry.swept else model_name(entry)


def verdict(board: Board) -> str:
    """What won, and whether its lead over the next model is more than noise. It speaks of one score throughout."""
    if not board.criterion:
        return "These runs have no validation score to rank them by."
    leader, *others = (entry for entry in board.entries if entry.is_ranked)
    first, title = entry_name(leader), metric_title(board.criterion)
    if not others:
        return f"{first} is alone on this corpus." if len(board.entries) == 1 else f"Only {first} has a {title}."
    rival = next((entry for entry in others if not entry.outdone), others[0])
    second, lead = entry_name(rival), _lead(leader, rival, board.criterion)
    tie = f"{first} and {second} tie on {title}."
    key = board.criterion.replace("val/", "test/")
    if key not in leader.scores or key not in rival.scores:
        return f"On {title} {first} is {lead}." if lead else tie
    on_test = _lead(leader, rival, key)
    outcome = f"{'it' if lead else first} is {on_test}" if on_test else f"it ties with {second}" if lead else "they tie"
    return f"{f'{first} leads on {title}.' if lead else tie} On {metric_title(key)} {outcome}."


def _lead(leader: Entry, rival: Entry, key: str) -> str | None:
    """None for a tie: scores that are printed alike, or whose difference would be printed as zero."""
    ours, theirs = leader.scores[key].mean, rival.scores[key].mean
    style = _style(key, ours)
    if f"{ours:{style}}" == f"{theirs:{style}}" or not float(gap := f"{abs(ours - theirs):{style}}"):
        return None
    side = "ahead of" if (ours < theirs) == lower_is_better(key) else "behind"
    return f"{gap} {side} {entry_name(rival)}, {_judgement(difference(rival, leader, key))}"


def _judgement(found: Difference | None) -> str:
    if not found:
        return "which may be noise: these runs kept no score for each document to judge it by"
    if not found.is_clear:
        return "which is within noise"
    if not found.covers_seeds:
        return "which is more than the documents' noise; run more seeds to rule out a lucky one"
    return "which is more than noise"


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
    if families := dict.fromkeys(entry.family for entry in board.entries if entry.outside_knowledge):
        sources = "; ".join(f"{model} from {' and '.join(names)}" for model, *names in families)
        lines.append(f"{OUTSIDE_KNOWLEDGE} Used knowledge from outside the corpus: {sources}.")
    return " ".join(lines)
