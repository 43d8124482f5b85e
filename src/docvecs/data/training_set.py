"""What a model learns from. It has no labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from docvecs.text.documents import Documents
from docvecs.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class TrainingSet:
    documents: Documents
    vocabulary: Vocabulary
    texts: Callable[[np.ndarray], list[str]]  # of these ascending rows of `documents`
    validation: Documents  # among `documents`, unless the validation part is held out
