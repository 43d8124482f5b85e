"""Runs grouped by corpus and by settings, and ranked on validation scores alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np

from docvecs.errors import DocvecsError
from docvecs.report.paired import Difference, paired_difference
from docvecs.report.runs import Run, corpus_name
from docvecs.report.summary import SCORES

DEFAULT_CRITERIA = ["map", "accuracy", "ndcg_at_10", "halves"]
FIT_TIME = "time/fit"
LEARNT_FROM = (
    "The validation documents were learnt from, without their labels, so validation scores may flatter. "
    "data.hold_out=true keeps them out of the fit."
)


class Score(NamedTuple):
    mean: float
    sd: float | None  # None for one seed
    seeds: int
    paper: float | None


@dataclass
class Entry:
    """One model with one choice of settings, over its seeds."""

    runs: list[Run]
    scores: dict[str, Score]
    swept: dict[str, Any] = field(default_factory=dict)  # what tells it from the model's other entries
    is_ranked: bool = False  # it has the validation score
    outdone: bool = False  # by another entry of its family
    differences: dict[str, Difference] = field(default_factory=dict)  # from the board's leader

    @property
    def model(self) -> str:
        return self.runs[0].model

    @property
    def settings(self) -> dict[str, Any]:
        return self.runs[0].settings

    @property
    def outside_knowledge(self) -> tuple[str, ...]:
        return self.runs[0].outside_knowledge

    @property
    def family(self) -> tuple[str, ...]:
        """A row that drew on outside knowledge never hides one that did without, or one that drew on other."""
        return self.model, *self.outside_knowledge


@dataclass
class Board:
    """The runs that saw the same texts, preprocessing and splits."""

    title: str
    criterion: str | None  # the validation score that picks and ranks
    split: str  # the one whose scores are shown
    entries: list[Entry]  # best first
    notes: list[str]

    def shown(self, every: bool) -> list[Entry]:
        return [entry for entry in self.entries if every or not entry.outdone]

    @property
    def metrics(self) -> list[str]:
        wanted = dict.fromkeys([self.criterion, *(f"{self.split}/{name}" for name in SCORES), FIT_TIME])
        return [key for key in wanted if key and any(key in entry.scores for entry in self.entries)]

    @property
    def headline(self) -> str | None:
        """The criterion's score on the split that is shown, or else the first score there is."""
        wanted = [(self.criterion or "").replace("val/", f"{self.split}/"), *self.metrics]
        return next((key for key in wanted if key in self.metrics and key != FIT_TIME), None)

    @property
    def paired(self) -> list[str]:
        """The scores whose differences from rank 1 are shown."""
        return [key for key in self.metrics if key in (self.headline, f"{self.split}/map", f"{self.split}/accuracy")]


def lower_is_better(key: str) -> bool:
    return key == FIT_TIME or key.partition("/")[2].startswith(("davies_bouldin", "perplexity"))


def setting_text(value: Any) -> str:
    """As it would be typed in an override, with floats rounded."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def settings_text(settings: dict[str, Any]) -> str:
    return " ".join(f"{key}={setting_text(value)}" for key, value in settings.items())


def differing(settings: list[dict[str, Any]]) -> list[str]:
    """The keys with more than one value, without echoes such as skipgram.dim, which follows dim."""
    keys = dict.fromkeys(key for each in settings for key in each)
    values = {key: [each[key] for each in settings if key in each] for key in keys}

    def is_echo(key: str) -> bool:
        last = key.rpartition(".")[2]
        return key != last and all(each[key] == each.get(last) for each in settings if key in each)

    return [key for key, seen in values.items() if seen.count(seen[0]) < len(seen) and not is_echo(key)]


def leaderboards(runs: list[Run], by: str | None = None) -> list[Board]:
    """A board for each corpus. `by` names the validation score, such as "map"."""
    if by and not any(f"val/{by}" in run.metrics for run in runs):
        raise DocvecsError(f"No run has the score val/{by}. Choose another with --by, or leave it out.")
    corpora = _grouped(runs, lambda run: run.corpus)
    boards = [
        _board(title, group, by)
        for namesakes in _grouped(corpora, lambda group: corpus_name(group[0].data))
        for title, group in zip(_titles([group[0] for group in namesakes]), namesakes, strict=True)
    ]
    return sorted(boards, key=lambda board: board.title)


def _grouped(items: Iterable[Any], key: Callable[[Any], Any]) -> list[list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[repr(key(item))].append(item)
    return list(groups.values())


def _titles(runs: list[Run]) -> list[str]:
    """Names for corpora that share one, given a run of each."""
    keys = [key for key in differing([run.data for run in runs]) if key != "path"]
    titles = [
        corpus_name(run.data) + (f" ({settings_text({key: run.data.get(key) for key in keys})})" if keys else "")
        for run in runs
    ]
    return [
        f"{title} [{run.corpus[:6]}]" if titles.count(title) > 1 else title
        for title, run in zip(titles, runs, strict=True)
    ]


def _board(title: str, runs: list[Run], by: str | None) -> Board:
    entries = [_entry(seeds) for seeds in _grouped(runs, lambda run: (run.model, run.settings, run.outside_knowledge))]
    candidates = [f"val/{name}" for name in ([by] if by else DEFAULT_CRITERIA)]
    criterion = next((key for key in candidates if any(key in run.metrics for run in runs)), None)
    ranked = [entry for entry in entries if criterion in entry.scores]
    if criterion:
        ranked.sort(key=lambda entry: entry.scores[criterion].mean, reverse=not lower_is_better(criterion))
    for entry in ranked:
        entry.is_ranked = True
    entries = ranked + [entry for entry in entries if not entry.is_ranked]

    for namesakes in _grouped(entries, lambda entry: entry.model):
        _tell_apart(namesakes)
    for best, *others in _grouped(entries, lambda entry: entry.family):
        for entry in others:
            entry.outdone = best.is_ranked

    tested = any(key.startswith("test/") for run in runs for key in run.metrics)
    board = Board(title, criterion, "test" if tested else "val", entries, _notes(runs, criterion))
    for key in board.paired if ranked else []:
        for entry in entries[1:]:
            if found := difference(entry, ranked[0], key):
                entry.differences[key] = found
    return board


def _tell_apart(entries: list[Entry]) -> None:
    """A setting that a release did not have is no choice, so the release is named in its place."""
    settings: dict[int, dict[str, Any]] = {}
    for peers in _grouped(entries, lambda entry: entry.runs[0].release):
        keys = {key: None for entry in peers for key in entry.settings}
        settings |= {id(entry): keys | entry.settings | {"docvecs": entry.runs[0].release} for entry in peers}
    swept = differing(list(settings.values()))
    for entry in entries:
        entry.swept = {key: settings[id(entry)][key] for key in swept if key in settings[id(entry)]}


def _entry(runs: list[Run]) -> Entry:
    scores = {}
    for key in {key for run in runs for key in run.metrics}:
        values = [run.metrics[key] for run in runs if key in run.metrics]
        spread = stdev(values) if len(values) > 1 else None
        scores[key] = Score(fmean(values), spread, len(values), runs[0].paper.get(key))
    return Entry(sorted(runs, key=lambda run: run.seed), scores)


def difference(entry: Entry, leader: Entry, key: str) -> Difference | None:
    """None unless both kept this score for each of the same documents."""
    name = f"{key}_by_document"
    sides = [[run.tables[name] for run in side.runs if name in run.tables] for side in (entry, leader)]
    if not all(sides) or len(rows := sides[0][0]["row"]) < 2:
        return None
    if not all(table["row"].equals(rows) for side in sides for table in side):
        return None
    return paired_difference(*(np.array([table["score"].to_numpy() for table in side]) for side in sides))


def _notes(runs: list[Run], criterion: str | None) -> list[str]:
    return [LEARNT_FROM] * bool(criterion and not runs[0].data["hold_out"]) + [
        f"These runs differ in {key} ({', '.join(values)}), so some "
        f"{'times' if key == 'threads' else 'scores'} are not like for like."
        for key in differing([run.conditions for run in runs])
        if not key.startswith("callbacks.nearest_words")
        for values in [sorted({setting_text(run.conditions[key]) for run in runs if key in run.conditions})]
    ]
