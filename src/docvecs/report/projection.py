"""Document vectors as points on a plane. Both ways see only directions, as the cosine does."""

import numpy as np

PERPLEXITY = 30
STEPS, EXAGGERATED_STEPS = 250, 60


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


def tsne(vectors: np.ndarray) -> np.ndarray:
    """Exact t-SNE, n x 2, which keeps neighbours together. Time and memory grow as n squared.

    For a thousand documents, these few matrix products are several times faster than scikit-learn's tree.
    """
    n, points = len(vectors), project(vectors)
    if n < 10 or points.std() < 1e-6:
        return points
    wanted = _affinities(_unit(vectors))
    points *= 1e-4 / points[:, 0].std()
    velocity, gains, ones = np.zeros_like(points), np.ones_like(points), np.ones((n, 1), np.float32)
    kernel, forces = np.empty_like(wanted), np.empty_like(wanted)
    for step in range(STEPS):
        exaggeration, momentum = (12, 0.5) if step < EXAGGERATED_STEPS else (1, 0.8)
        squares = (points**2).sum(1, keepdims=True)
        np.matmul(np.hstack([-2 * points, squares + 1, ones]), np.hstack([points, ones, squares]).T, kernel)
        np.reciprocal(kernel, kernel)  # 1 / (1 + squared distance)
        np.fill_diagonal(kernel, 0)
        np.multiply(kernel, -1 / (exaggeration * (kernel @ ones).sum()), forces)
        forces += wanted
        forces *= kernel
        gradient = exaggeration * ((forces @ ones) * points - forces @ points)
        gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clip(0.01)
        velocity = momentum * velocity - n / exaggeration * gains * gradient
        points += velocity
    return points


def _unit(vectors: np.ndarray) -> np.ndarray:
    finite = np.nan_to_num(vectors.astype(np.float64), posinf=0, neginf=0)
    return finite / np.linalg.norm(finite, axis=1, keepdims=True).clip(1e-30)


def _affinities(unit: np.ndarray) -> np.ndarray:
    """A Gaussian over each point's neighbours, its width found by bisection. n x n, summing to 1."""
    n = len(unit)
    k = min(3 * PERPLEXITY, n - 1)
    distances = 1 - unit @ unit.T
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argpartition(distances, k - 1)[:, :k]
    near = np.take_along_axis(distances, neighbours, 1)
    near -= near.min(1, keepdims=True)
    log_precision = np.full((n, 1), 5.0)
    for halving in range(14):
        weights = np.exp(-near * np.exp(log_precision)) + 1e-12
        weights /= weights.sum(1, keepdims=True)
        entropy = -(weights * np.log(weights)).sum(1, keepdims=True)
        log_precision += np.sign(entropy - np.log(k / 3)) * 6 / 2**halving
    affinities = np.zeros((n, n), np.float32)
    np.put_along_axis(affinities, neighbours, weights, 1)
    return (affinities + affinities.T) / (2 * n)
