"""Dividing vectors into broad themes and fine ones, and letting them decide how many."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.sparse import csr_array

from docvecs.errors import DocvecsError
from docvecs.inference.products import unit
from docvecs.themes.centres import Centres, centres_of, directions, members, renumbered
from docvecs.themes.graph import communities, linked, neighbours
from docvecs.threads import map_ahead

NEIGHBOURS = 15
RESOLUTIONS = np.geomspace(1 / 16, 16, 13)
PRICE = 0.15  # for each nat of the themes' entropy
NOISE = 0.2  # the share of the vectors' spread that there is no gain in explaining
LUCK = 0.03  # about how much support varies from one fit to the next
MOST_BROAD = 15  # themes that can be taken in at a glance
LEVELS_APART = 2.5  # the least ratio of the two levels' numbers of themes


class Division(NamedTuple):
    resolution: float
    labels: np.ndarray
    themes: int
    support: float


def divide(vectors: np.ndarray, k: int | None) -> Centres:
    """One level is the best supported of many, or has `k` themes. The other splits or joins its themes."""
    distinct = np.unique(unit(vectors), axis=0)  # copies would be each other's only neighbours
    if (k or 0) > len(distinct):
        raise DocvecsError(f"Cannot find {k:,} themes in only {len(distinct):,} documents that differ. Ask for fewer.")
    if k is None and len(distinct) <= math.isqrt(len(vectors)):
        k = len(distinct)  # a few texts, many times over: each is a theme
    origin = distinct.sum(0) / (len(distinct) + 1)  # just short of the mean, so that a lone vector keeps a direction
    if not len(units := directions(distinct, origin)):
        return Centres(origin, units, units, np.zeros(0, int), "broad")
    graph = linked(neighbours(units, min(NEIGHBOURS, math.isqrt(len(units))))[1])

    def division(resolution: float) -> Division:
        labels = renumbered((units @ centres_of(units, communities(graph, resolution)).T).argmax(1))
        return Division(resolution, labels, labels.max() + 1, support(units, graph, labels))

    divisions = sorted(map_ahead(division, RESOLUTIONS), key=lambda each: -each.support)
    labels = best_supported(divisions).labels if k is None else _k_themes(units, divisions, k)
    if (count := labels.max() + 1) <= MOST_BROAD:
        finer = next((each for each in divisions if each.themes >= count * LEVELS_APART and each.support > 0), None)
        broad, fine = labels, _split(graph, labels, finer.resolution) if finer else labels
    else:
        coarser = _merged(units, labels, range(2, min(int(count / LEVELS_APART), MOST_BROAD) + 1))
        broad, fine = max(coarser, key=lambda each: support(units, graph, each)), labels
    parents = renumbered((members(fine) @ members(broad).T).argmax(1))
    best = "broad" if count <= MOST_BROAD else "fine"
    return Centres(origin, centres_of(units, parents[fine]), centres_of(units, fine), parents, best)


def best_supported(divisions: list[Division]) -> Division:
    """Support often has a wide plateau, whose highest point is luck. This is the first division from its middle."""
    weights = np.exp(np.array([each.support for each in divisions]) / LUCK)
    middle = np.exp(np.average(np.log([each.themes for each in divisions]), weights=weights))
    return _first_with(round(middle), divisions)


def _first_with(themes: int, divisions: list[Division]) -> Division:
    enough = (each for each in divisions if each.themes >= themes)
    return min(enough, key=lambda each: (each.themes, -each.support))


def support(units: np.ndarray, graph: csr_array, labels: np.ndarray) -> float:
    """How well themes keep neighbours together, stand apart and describe their documents, less their price.

    Without the price, every tight little group would win a theme of its own.
    """
    n, sizes = len(labels), np.bincount(labels)
    if not 1 < len(sizes) < n:
        return 0.0
    shares = sizes / n
    modularity = (members(labels) @ graph @ members(labels).T).trace() / graph.sum() - shares @ shares
    cosines = np.einsum("ij,ij->i", units, centres_of(units, labels)[labels])
    unexplained = (n - cosines @ cosines) / (n - len(sizes))  # each centre was fitted to its own members
    return (
        modularity + silhouette(units, labels) - np.log(max(unexplained, NOISE)) / 2 + PRICE * shares @ np.log(shares)
    )


def silhouette(units: np.ndarray, labels: np.ndarray) -> float:
    """By cosine, whose mean over a theme is the cosine with the theme's sum: so it takes no pairs of documents."""
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    distances = sizes - units @ (members(labels) @ units).T  # summed over each theme
    inside = distances[own] / np.maximum(sizes - 1, 1)[labels]
    distances[own] = np.inf
    outside = (distances / sizes).min(1)
    return float(np.mean((outside - inside) / np.maximum(outside, inside).clip(1e-9) * (sizes > 1)[labels]))


def _k_themes(units: np.ndarray, divisions: list[Division], k: int) -> np.ndarray:
    """k-means, from the first division that has enough themes."""
    from sklearn.cluster import KMeans

    start: np.ndarray | str = "k-means++"
    if 1 < k <= max(each.themes for each in divisions):
        (labels,) = _merged(units, _first_with(k, divisions).labels, [k])
        start = centres_of(units, labels)
    return renumbered(KMeans(k, init=start, n_init=1, random_state=0).fit_predict(units))


def _merged(units: np.ndarray, labels: np.ndarray, counts: Iterable[int]) -> list[np.ndarray]:
    """The themes joined by Ward's method, down to each of these numbers."""
    tree = ward(centres_of(units, labels))
    return [cut_tree(tree, count)[labels, 0] for count in counts]


def _split(graph: csr_array, broad: np.ndarray, resolution: float) -> np.ndarray:
    """Communities within each broad theme. Each is cut out with its share of the resolution, to keep one scale."""
    fine, done = np.empty_like(broad), 0
    for theme in range(broad.max() + 1):
        rows = np.flatnonzero(broad == theme)
        part = graph[rows][:, rows]
        found = communities(part, resolution * len(rows) / len(broad))
        found[np.diff(part.indptr) == 0] = np.bincount(found).argmax()  # one without a link here is no theme
        fine[rows], done = found + done, done + found.max() + 1
    return renumbered(fine)
