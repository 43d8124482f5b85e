"""Each document of a split queries the training split."""

from dataclasses import dataclass

import polars as pl
import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, at_most, with_each
from docvecs.metrics.retrieval import RECALL_LEVELS, Retrieval


@dataclass
class RetrievalEvaluation(Evaluation):
    max_documents: int | None = 25_000  # that query, so that time does not grow with the square of the corpus

    is_quick = True

    def evaluate(self, scored: Scored) -> Results:
        if len(scored.corpus.label_names) < 2:  # with one label, every ranking is perfect
            return
        for split, rows, against in scored.splits():
            queries, gallery = at_most(scored.labelled(rows), self.max_documents), scored.labelled(against)
            if not len(queries) or not len(gallery):
                continue
            metric = Retrieval(torch.from_numpy(scored.vectors), scored.corpus.labels.take(gallery), gallery)
            metric.update(*scored.vectors_and_labels(queries))
            scores = metric.compute()
            yield from with_each(f"{split}/map", queries, scores["average_precisions"])
            yield f"{split}/precision_at_10", scores["precision_at_10"]
            yield (
                f"{split}/curve",
                pl.DataFrame({"recall": RECALL_LEVELS, "precision": scores["curve"].numpy()}),
            )
