"""Batches. A training batch depends only on the seed and its place, so a resumed run needs no other state."""

from collections.abc import Iterator

import numpy as np

from docvecs.text.documents import Documents


class TrainingBatches:
    """The row numbers for each step of an epoch, in a new order for every epoch."""

    def __init__(self, n_rows: int, steps: int, seed: int) -> None:
        self.n_rows, self.steps, self.seed = n_rows, steps, seed
        self.epoch = 0
        self.skip = 0  # the steps of the coming epoch that a resumed fit has taken already
        self.sampler = self  # which is whom Lightning tells of each new epoch

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[np.ndarray]:
        order = np.random.default_rng([self.seed, self.epoch]).permutation(self.n_rows)
        batches, self.skip = np.array_split(order, self.steps)[self.skip :], 0
        yield from map(np.sort, batches)


class Chunks:
    """Documents in order, in batches of bounded size."""

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self._length = sum(1 for _ in documents.chunks())

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Documents]:
        return self.documents.chunks()
