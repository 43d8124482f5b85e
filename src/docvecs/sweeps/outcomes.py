"""How a sweep's jobs ended."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from docvecs.errors import DocvecsError
from docvecs.report.summary import number
from docvecs.runs.folder import RunFolder
from docvecs.terminal.tabulation import table


@dataclass
class Outcome:
    folder: RunFolder
    status: str  # done, resumed, skipped or failed
    metrics: dict[str, float] = field(default_factory=dict)
    error: str = ""


def sweep_summary(outcomes: list[Outcome], keys: Sequence[str] = ()) -> str:
    jobs: dict[str, Outcome] = {}
    for outcome in outcomes:
        jobs.setdefault(outcome.folder.path.name, outcome)
    found = {key for outcome in outcomes for key in outcome.metrics}
    main = next((score for score in ("map", "ndcg_at_10") if f"val/{score}" in found), "halves")
    usual = [f"val/{main}", f"test/{main}", "test/accuracy"]
    keys = [key for key in [*(keys or usual), "time/fit"] if key in found]
    rows = [
        [name, job.status, *(number(job.metrics.get(key)) for key in keys), job.error] for name, job in jobs.items()
    ]
    counts = Counter(job.status for job in jobs.values())
    lines = table(["job", "status", *keys, ""], rows, right=range(2, 2 + len(keys)))
    return f"{lines}\nJobs: " + ", ".join(f"{count} {status}" for status, count in counts.items())


def short(error: Exception) -> str:
    if isinstance(error, DocvecsError):
        return str(error)
    return f"{type(error).__name__}: {error}".splitlines()[0]
