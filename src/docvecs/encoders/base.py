"""What every trainable encoder has."""

from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import nn

from docvecs.inference.encoder import Encoder

Form = TypeVar("Form", bound=Encoder)


class TrainableEncoder(nn.Module, Generic[Form]):
    """`form` is the NumPy encoder that it becomes. That holds the settings and constants, and counts and weighs."""

    def __init__(self, form: Form) -> None:
        super().__init__()
        self.form, self.n_words, self.dim = form, form.n_words, form.dim

    def frozen(self) -> Form:
        return replace(self.form, weights=self.form.weights | arrays_of(self))

    def restore(self, trained: Form) -> None:
        """The reverse of `frozen`."""
        self.form = trained
        self.load_state_dict({name: torch.tensor(trained.weights[name]) for name in self.state_dict()})


def arrays_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: value.cpu().numpy() for name, value in module.state_dict().items()}
