"""Hyperparameter search with Optuna, judged on validation.

The sampler is seeded and a finished job is never run twice, so a search that is started again asks for the
same trials, reads their results from their folders, and goes on. It needs no database.
"""

import math
from dataclasses import dataclass
from statistics import fmean

import optuna

from docvecs.config.checks import check_settings
from docvecs.config.hydra_adapter import Option
from docvecs.errors import DocvecsError
from docvecs.sweeps.grid import Point
from docvecs.sweeps.outcomes import Outcome
from docvecs.sweeps.sweep import Sweep
from docvecs.terminal.progress import log

REPEATS = ("data", "seed")  # a trial is the mean over these: nobody wants the luckiest seed
DIGITS = 3
_NO_SCORES = "A search needs a validation part (data.val_fraction) with labels, or with texts of 40 or more words"


@dataclass
class Trial:
    point: Point
    outcomes: list[Outcome]
    value: float | None  # None if a job failed


@dataclass
class Search:
    trials: int
    metric: str
    maximise: bool
    random_trials: int
    parallel: int
    seed: int

    def __post_init__(self) -> None:
        check_settings(self, "search", may_be_zero={"seed", "random_trials"})
        if not self.metric.startswith("val/"):
            raise DocvecsError(
                f"A search is judged on validation only, and not on {self.metric}. Use search.metric=val/map."
            )

    def run(self, sweep: Sweep) -> list[Trial]:
        axes = sweep.grid.axes
        space = {key: axis for key, axis in axes.items() if key not in REPEATS}
        if not space:
            raise DocvecsError("Nothing to search. Give a range, as in 'model.lr=interval(0.001,0.1)'.")
        repeats = sweep.grid.points([key for key in axes if key in REPEATS])
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            direction="maximize" if self.maximise else "minimize",
            sampler=optuna.samplers.TPESampler(seed=self.seed, n_startup_trials=self.random_trials),
        )
        # The sampler ignores a trial that is marked as failed, and would keep trying where the loss diverges.
        worst = -math.inf if self.maximise else math.inf
        trials: list[Trial] = []
        while len(trials) < self.trials:
            asked = [study.ask() for _ in range(min(self.parallel, self.trials - len(trials)))]
            points = [{key: _suggest(trial, key, axis) for key, axis in space.items()} for trial in asked]
            log.info(f"Trial {len(trials) + 1} of {self.trials}")
            outcomes = iter(sweep.run([point | repeat for point in points for repeat in repeats], test=False))
            for trial, point in zip(asked, points, strict=True):
                own = [next(outcomes) for _ in repeats]
                value = self._judge(own)
                study.tell(trial, worst if value is None else value)
                trials.append(Trial(point, own, value))
        return trials

    def best(self, trials: list[Trial]) -> Trial | None:
        finished = [trial for trial in trials if trial.value is not None]
        return (max if self.maximise else min)(finished, key=lambda trial: trial.value or 0, default=None)

    def _judge(self, outcomes: list[Outcome]) -> float | None:
        if any(outcome.error for outcome in outcomes):
            return None
        for outcome in outcomes:
            if self.metric not in outcome.metrics:
                others = ", ".join(key for key in outcome.metrics if key.startswith("val/"))
                way_out = f"Set search.metric to one of: {others}" if others else _NO_SCORES
                raise DocvecsError(f"These runs have no {self.metric}. {way_out}.")
        return fmean(outcome.metrics[self.metric] for outcome in outcomes)


def _suggest(trial: optuna.Trial, key: str, axis: Option) -> str:
    if not axis.interval:
        return trial.suggest_categorical(key, axis.values or [])
    (low, high), on_log_scale = axis.interval, axis.on_log_scale
    if low > high or (on_log_scale and low <= 0):
        raise DocvecsError(f"{axis.typed} must go from low to high, and stay above 0 on a log scale.")
    if isinstance(low, int) and isinstance(high, int):
        return str(trial.suggest_int(key, low, high, log=on_log_scale))
    rounded = float(f"{trial.suggest_float(key, low, high, log=on_log_scale):.{DIGITS}g}")  # for names and recipes
    return str(min(max(rounded, low), high))
