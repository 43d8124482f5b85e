"""Batches. A training batch depends only on the seed and the step, so a resumed run needs no other state."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from docvecs.text.documents import Documents


class TrainingBatches:
    """The row numbers for every step of a fit: one shuffled epoch after another."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def __len__(self) -> int:
        return self.model.total_steps

    def __iter__(self) -> Iterator[np.ndarray]:
        trainer, model = self.model.trainer, self.model
        batches: list[np.ndarray] = []
        for step in range(trainer.global_step, len(self)):
            epoch, place = divmod(step, model.steps_per_epoch)
            if place == 0 or not batches:
                order = np.random.default_rng([model.seed, epoch]).permutation(model.n_rows)
                batches = np.array_split(order, model.steps_per_epoch)
            yield np.sort(batches[place])


class Chunks:
    """Documents in order, in batches of bounded size."""

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self._length = sum(1 for _ in documents.chunks())

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Documents]:
        return self.documents.chunks()
