"""A linear classifier on the frozen vectors."""

from dataclasses import dataclass

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, are_classes, with_each
from docvecs.metrics.probe import Probe


@dataclass
class ProbeEvaluation(Evaluation):
    max_documents: int | None

    def evaluate(self, scored: Scored) -> Results:
        vectors, labels = scored.vectors_and_classes(scored.classified(scored.train_rows, self.max_documents))
        if not are_classes(labels):
            return
        metric = Probe(vectors, labels)
        yield "val/accuracy", metric.cross_validated
        yield "probe/c", metric.c
        if len(rows := scored.classified(scored.test_rows, self.max_documents)):
            metric.update(*scored.vectors_and_classes(rows))
            yield from with_each("test/accuracy", rows, metric.compute()["right"])
