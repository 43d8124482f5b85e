"""Whether one model's lead over another is more than noise."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Difference(NamedTuple):
    mean: float
    low: float
    high: float
    covers_seeds: bool  # False if either side has one seed, whose luck cannot be measured

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


def paired_difference(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """A 95% interval for the mean of ours - theirs. Both are seeds x documents, for the same documents.

    The documents are paired and the seeds are not. The three variances add, with Welch and Satterthwaite's
    degrees of freedom. The noise of one seed on one document is in two of them, so the interval errs wide.
    """
    by_document = ours.mean(0) - theirs.mean(0)
    samples = [sample for sample in (by_document, ours.mean(1), theirs.mean(1)) if len(sample) > 1]
    sizes = np.array([len(sample) for sample in samples])
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    margin = 0.0
    if total := variances.sum():
        margin = float(stdtrit(1 / ((variances / total) ** 2 / (sizes - 1)).sum(), 0.975) * total**0.5)
    mean = float(by_document.mean())
    return Difference(mean, mean - margin, mean + margin, min(len(ours), len(theirs)) > 1)
