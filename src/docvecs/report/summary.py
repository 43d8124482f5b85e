"""The short tables that end a run and a sweep."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docvecs.sweeping import Outcome

SCORES = {
    "map": "MAP",
    "precision_at_10": "precision at 10",
    "accuracy": "accuracy",
    "halves": "halves",
    "davies_bouldin": "Davies-Bouldin",
    "dunn": "Dunn",
    "silhouette": "silhouette",
    "perplexity_per_document": "perplexity, per document",
    "perplexity_per_token": "perplexity, per token",
}
NO_SCORES = "No scores. They need an evaluation callback, and labels or texts of 40 or more words."


def summary(metrics: dict[str, float]) -> str:
    splits = [split for split in ("val", "test") if any(f"{split}/{key}" in metrics for key in SCORES)]
    lines = [f"{'':26}" + "".join(f"{split:>10}" for split in splits)] if splits else [NO_SCORES]
    for key, title in SCORES.items():
        values = [metrics.get(f"{split}/{key}") for split in splits]
        if any(value is not None for value in values):
            lines.append(f"{title:26}" + "".join(f"{_number(value):>10}" for value in values))
    steps = [step for step in ("prepare", "fit", "encode", "evaluate") if f"time/{step}" in metrics]
    return "\n".join([*lines, "Seconds: " + ", ".join(f"{step} {metrics[f'time/{step}']:.1f}" for step in steps)])


def sweep_summary(outcomes: list["Outcome"], keys: Sequence[str] = ()) -> str:
    jobs = {outcome.folder.path.name: outcome for outcome in reversed(outcomes)}
    found = {key for outcome in outcomes for key in outcome.metrics}
    usual = ["val/map", "test/map", "test/accuracy"] if "val/map" in found else ["val/halves", "test/halves"]
    keys = [key for key in [*(keys or usual), "time/fit"] if key in found]
    width = max(map(len, ["job", *jobs]))
    lines = [f"{'job':{width}}  {'status':7}" + "".join(f"  {key:>9}" for key in keys)]
    for name in dict.fromkeys(outcome.folder.path.name for outcome in outcomes):
        job = jobs[name]
        numbers = "".join(f"  {_number(job.metrics.get(key)):>{max(len(key), 9)}}" for key in keys)
        lines.append(f"{name:{width}}  {job.status:7}" + (f"  {job.error}" if job.error else numbers))
    counts = Counter(job.status for job in reversed(jobs.values()))
    return "\n".join([*lines, "Jobs: " + ", ".join(f"{count} {status}" for status, count in counts.items())])


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}" if abs(value) < 10 else f"{value:.1f}"
