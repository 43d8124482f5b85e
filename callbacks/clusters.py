"""How tight and how far apart the labels' clusters are."""

from dataclasses import dataclass

import numpy as np

from docvecs.callbacks.evaluation import Evaluation, Results, Scored
from docvecs.metrics.clusters import Clusters


@dataclass
class ClusterEvaluation(Evaluation):
    max_documents: int | None

    def evaluate(self, scored: Scored) -> Results:
        # The SAVAE paper does not say which split it scores, so the training split is scored too.
        for split, rows, _ in [("train", scored.train_rows, None), *scored.splits()]:
            vectors, labels = scored.vectors_and_classes(scored.classified(rows, self.max_documents))
            if len(np.unique(labels.ids)) > 1:
                metric = Clusters()
                metric.update(vectors, labels)
                yield from ((f"{split}/{name}", value) for name, value in metric.compute().items())
