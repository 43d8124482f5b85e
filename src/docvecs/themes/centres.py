"""Themes as directions: a document belongs to the nearest, whether or not it helped to find them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from docvecs.inference.products import unit

AT_ONCE = 20_000


@dataclass(eq=False)
class Centres:
    origin: np.ndarray  # (dim,), from which directions are taken
    broad: np.ndarray  # (broad themes, dim), unit
    fine: np.ndarray  # (fine themes, dim), unit
    parents: np.ndarray  # the broad theme of each fine one
    best: str  # "broad" or "fine": the level that is decided first, and that the other must agree with

    def nearest(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each vector's fine theme, and its cosines with that and with the broad one. Zeros get -1 and NaN."""
        fine, fits = np.full(len(vectors), -1), np.full((2, len(vectors)), np.nan, np.float32)
        known = np.flatnonzero(vectors.any(1))
        for start in range(0, len(known) if len(self.fine) else 0, AT_ONCE):
            rows = known[start : start + AT_ONCE]
            units = directions(vectors[rows], self.origin)
            with_fine, with_broad = units @ self.fine.T, units @ self.broad.T
            if self.best == "broad":
                with_fine[self.parents != with_broad.argmax(1)[:, None]] = -np.inf
            fine[rows] = found = with_fine.argmax(1)
            fits[:, rows] = with_fine.max(1), with_broad[np.arange(len(rows)), self.parents[found]]
        return fine, fits[0].clip(-1, 1), fits[1].clip(-1, 1)

    def largest_first(self, fine: np.ndarray) -> tuple["Centres", np.ndarray]:
        """Ordered by these members, and without the themes that have none. Also the members' new fine themes."""
        sizes = np.bincount(fine[fine >= 0], minlength=len(self.fine))
        orders = [np.argsort(-each, kind="stable") for each in (sizes, np.bincount(self.parents, sizes))]
        kept = orders[0][: np.count_nonzero(sizes)]
        parents = orders[1].argsort()[self.parents[kept]]
        ordered = replace(self, broad=self.broad[orders[1][: len(set(parents))]], fine=self.fine[kept], parents=parents)
        return ordered, np.append(orders[0].argsort(), -1)[fine]


def directions(vectors: np.ndarray, origin: np.ndarray) -> np.ndarray:
    return unit(unit(vectors) - origin)


def members(labels: np.ndarray) -> csr_array:
    """themes x documents, with a 1 for each member."""
    n = len(labels)
    return csr_array((np.ones(n, np.float32), (labels, np.arange(n))), (labels.max(initial=-1) + 1, n))


def centres_of(units: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(members(labels) @ units)


def renumbered(labels: np.ndarray) -> np.ndarray:
    """From 0, without gaps."""
    return np.unique(labels, return_inverse=True)[1]
