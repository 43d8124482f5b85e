"""A corpus's queries search its training documents, and its judgements score what they find."""

import numpy as np
import polars as pl
import torch

from docvecs.callbacks.evaluation import Evaluation, Results, Scored, with_each
from docvecs.errors import DocvecsError
from docvecs.metrics.search import Search
from docvecs.models.outside import OutsideModel


class SearchEvaluation(Evaluation):
    def evaluate(self, scored: Scored) -> Results:
        corpus = scored.corpus
        for split in ("val", "test") if scored.with_test else ("val",):
            queries = corpus.queries.with_row_index("row").filter(split=split)
            if not len(queries) or not (encoded := _encode(scored, queries)):
                continue
            grades, documents = corpus.grades(queries), scored.vectors[corpus.train_rows]
            if encoded[0].shape[1] != documents.shape[1]:
                raise DocvecsError("The vectors of the queries and of the documents differ in length. Use one model.")
            if len(encoded) > 1:  # a query that was cut out of a document must find the rest of it
                documents[grades.ids[queries["answer"].is_not_null().to_numpy()[grades.owners]]] = encoded[1]
            metric = Search(torch.from_numpy(documents))
            metric.update(torch.from_numpy(encoded[0]), grades)
            for name, scores in metric.compute().items():
                yield from with_each(f"{split}/{name}", queries["row"].to_numpy(), scores)


def _encode(scored: Scored, queries: pl.DataFrame) -> list[np.ndarray]:
    """The vectors of the queries, and of their answers if they have any. Empty if the model cannot give them."""
    if scored.trained:
        columns = queries["text"], queries["answer"].drop_nulls()
        return [scored.trained.encode_strings(texts.to_list()) for texts in columns if len(texts)]
    return scored.model.queries(scored.corpus, queries) if isinstance(scored.model, OutsideModel) else []
