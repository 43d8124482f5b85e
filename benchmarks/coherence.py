"""How far word vectors put together the words that share documents."""

import numpy as np

from docvecs.inference.nearest import nearest


def neighbours(vectors, k):
    """A row for each word, with the ids of its nearest."""
    return np.array([[row for row, _ in nearest(vector, vectors, k, skip=word)] for word, vector in enumerate(vectors)])


def coherence(found, bags):
    """The mean normalised pointwise mutual information (Bouma, 2009) of each word with its neighbours in `found`.

    A pair has 1 if its words are always in the same documents, 0 if they are independent, and -1 if they never meet.
    """
    has = bags.weighted(np.ones(len(bags.ids))).matrix(len(found))
    shares = (has.T @ has).toarray() / len(bags)
    both, alone = np.take_along_axis(shares, found, 1), shares.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(both / (alone[:, None] * alone[found])) / -np.log(both)
    return np.select([both == 0, both == 1], [-1, 1], scores).mean()
