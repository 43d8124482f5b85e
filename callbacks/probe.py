"""A linear classifier on the frozen vectors."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, at_most
from docvecs.metrics.probe import Probe


@dataclass
class ProbeEvaluation(Evaluation):
    max_documents: int | None

    def evaluate(self, scored: Scored) -> Results:
        training = at_most(scored.labelled(scored.train_rows), self.max_documents)
        vectors, labels = scored.vectors_and_labels(training)
        # Where most labels occur once, they are more like ids, and a classifier of them is vast and useless.
        if not 1 < len(np.unique(labels.ids)) <= len(labels.ids) / 2:
            return
        metric = Probe(vectors, labels)
        yield "val/accuracy", metric.cross_validated
        yield "probe/c", metric.c
        if len(rows := scored.labelled(scored.test_rows)):
            metric.update(*scored.vectors_and_labels(rows))
            scores = metric.compute()
            yield "test/accuracy", scores["accuracy"]
            right = scores["right"].reshape(-1).double().numpy()
            yield "test/accuracy_by_document", pl.DataFrame({"row": rows, "score": right})
