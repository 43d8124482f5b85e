"""Each document of a split queries the training split."""

from dataclasses import dataclass

import polars as pl

from docvecs.callbacks.evaluation import Evaluation, Results, Scored
from docvecs.metrics.retrieval import RECALL_LEVELS, Retrieval


@dataclass
class RetrievalEvaluation(Evaluation):
    is_quick = True

    def evaluate(self, scored: Scored) -> Results:
        if len(scored.corpus.label_names) < 2:  # with one label, every ranking is perfect
            return
        for split, rows, against in scored.splits():
            queries, gallery = scored.labelled(rows), scored.labelled(against)
            if not len(queries) or not len(gallery):
                continue
            metric = Retrieval(*scored.vectors_and_labels(gallery))
            metric.update(*scored.vectors_and_labels(queries))
            scores = metric.compute()
            yield f"{split}/map", scores["map"]
            yield f"{split}/precision_at_10", scores["precision_at_10"]
            yield (
                f"{split}/curve",
                pl.DataFrame({"recall": RECALL_LEVELS, "precision": scores["curve"].numpy()}),
            )
            each = scores["average_precisions"].reshape(-1).numpy()
            yield f"{split}/map_by_document", pl.DataFrame({"row": queries, "score": each})
