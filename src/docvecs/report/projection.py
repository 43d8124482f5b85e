"""Document vectors as points on a plane. Both ways see only directions, as the cosine does."""

import numpy as np

from docvecs.themes.graph import neighbours

NEIGHBOURS = 45  # three times t-SNE's perplexity
EXAGGERATED_STEPS, STEPS = 60, 190  # a third of the default, which keeps neighbours no better
GRID = 9_999


def project(vectors: np.ndarray) -> np.ndarray:
    """The first two principal components, n x 2. It takes milliseconds."""
    points = np.zeros((len(vectors), 2), np.float32)
    if vectors.size:
        unit = _unit(vectors)
        centred = unit - unit.mean(0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
        axes = axes * np.sign(axes[np.abs(axes).argmax(0), range(axes.shape[1])])  # the sign is arbitrary
        points[:, : axes.shape[1]] = centred @ axes
    return points


def tsne(
    vectors: np.ndarray, nearest: tuple[np.ndarray, np.ndarray] | None = None, guide: np.ndarray | None = None
) -> np.ndarray:
    """t-SNE, n x 2, which keeps neighbours together. It starts from the principal components, or those of `guide`."""
    from openTSNE import TSNEEmbedding  # takes over a second
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    start = project(vectors)
    if len(vectors) < 10 or start.std() < 1e-6:
        return start
    start, size = (start, 1e-4) if guide is None else (project(guide) + start / 20, 5)  # if tiny, it is soon forgotten
    # Equal points would never part, and make the tree of Barnes and Hut needlessly deep.
    start = start / start[:, 0].std() + np.random.default_rng(0).normal(0, 0.01, start.shape)
    distances, rows = nearest or neighbours(_unit(vectors), NEIGHBOURS)
    affinities = PerplexityBasedNN(knn_index=PrecomputedNeighbors(rows, distances), perplexity=rows.shape[1] // 3)
    points = TSNEEmbedding(start * size, affinities, negative_gradient_method="auto", theta=0.8)
    return np.asarray(points.optimize(EXAGGERATED_STEPS, exaggeration=12).optimize(STEPS, exaggeration=1.2))


def on_grid(points: np.ndarray) -> dict[str, list[int]]:
    """For a page: whole numbers from 0 to GRID, with the same scale on both axes."""
    centred = points - (points.min(0) + points.max(0)) / 2
    x, y = ((centred / (2 * np.abs(centred).max() or 1) + 0.5) * GRID).round().astype(int).T.tolist()
    return {"x": x, "y": y}


def _unit(vectors: np.ndarray) -> np.ndarray:
    finite = np.nan_to_num(vectors.astype(np.float64), posinf=0, neginf=0)
    return finite / np.linalg.norm(finite, axis=1, keepdims=True).clip(1e-30)
