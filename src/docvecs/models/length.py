"""The length of a fit, and the learning rate along it."""

import math

REFERENCE_CORPUS = 10_000  # documents
MIN_STEPS = 50
WARM_UP = 0.1


def default_epochs(at_10k: float, n_documents: int, steps_per_epoch: int, max_size_factor: float) -> float:
    """A larger corpus needs more steps, but fewer passes."""
    size_factor = min(math.sqrt(REFERENCE_CORPUS / n_documents), max_size_factor)
    return max(at_10k * size_factor, 1, MIN_STEPS / steps_per_epoch)


def optimiser_steps(batches: int, steps_per_epoch: int, accumulated: int) -> int:
    """Lightning steps after every `accumulated` batches, and at the end of each epoch."""
    epochs, rest = divmod(batches, steps_per_epoch)
    return epochs * math.ceil(steps_per_epoch / accumulated) + math.ceil(rest / accumulated)


def rate(done: float) -> float:
    """The share of the peak rate, when this share of the fit is done."""
    return max(min(done / WARM_UP, (1 - done) / (1 - WARM_UP)), 0)
