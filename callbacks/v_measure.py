"""k-means on each split, judged by the labels."""

from dataclasses import dataclass

import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, are_classes
from docvecs.metrics.v_measure import VMeasure


@dataclass
class VMeasureEvaluation(Evaluation):
    max_documents: int | None

    def evaluate(self, scored: Scored) -> Results:
        for split, rows, _ in scored.splits():
            single = rows[scored.corpus.classes.lengths[rows] == 1]  # k-means puts a document in one cluster
            vectors, labels = scored.vectors_and_classes(scored.classified(single, self.max_documents))
            if are_classes(labels):
                metric = VMeasure()
                metric.update(vectors, torch.from_numpy(labels.ids))
                yield f"{split}/v_measure", metric.compute()
