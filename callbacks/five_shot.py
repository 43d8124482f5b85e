"""Sorting documents into labels from five examples of each."""

from dataclasses import dataclass

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, are_classes, with_each
from docvecs.metrics.five_shot import FiveShot


@dataclass
class FiveShotEvaluation(Evaluation):
    max_documents: int | None

    is_quick = True

    def evaluate(self, scored: Scored) -> Results:
        for split, rows, against in scored.splits():
            vectors, labels = scored.vectors_and_classes(scored.classified(against, self.max_documents))
            if are_classes(labels) and len(rows := scored.classified(rows, self.max_documents)):
                metric = FiveShot(vectors, labels)
                metric.update(*scored.vectors_and_classes(rows))
                yield from with_each(f"{split}/five_shot", rows, metric.compute()["right"])
