"""What every model has. A model is a loss; only its encoder is needed after training."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR

from docvecs.config.checks import check_settings
from docvecs.data.batches import TrainingBatches
from docvecs.data.corpus import Corpus
from docvecs.data.training_set import TrainingSet
from docvecs.encoders.base import TrainableEncoder
from docvecs.encoders.table import tensor
from docvecs.inference.encoder import Encoder
from docvecs.inference.model import Model
from docvecs.models.length import default_epochs, rate
from docvecs.models.optimiser import AdamWithRows
from docvecs.terminal.progress import log
from docvecs.text.documents import Documents
from docvecs.threads import map_ahead

TOKENS_AT_ONCE = 1 << 16  # for each thread that encodes


@dataclass(eq=False, kw_only=True)
class DocumentModel(LightningModule):
    """The fields are the keys of the model's YAML, which holds their defaults."""

    name: str
    dim: int
    seed: int

    may_be_zero: ClassVar[set[str]] = {"seed", "weight_decay", "dropout"}
    holds_out: ClassVar[bool] = False  # always keeps the validation part out of training, to stop on it
    has_encoder: ClassVar[bool] = True  # and is not one that only brings vectors from elsewhere

    def __post_init__(self) -> None:
        super().__init__()
        check_settings(self, "model", self.may_be_zero, below_one={"dropout"})
        self.rng = np.random.default_rng(self.seed)
        self.encoder: Encoder | TrainableEncoder

    @property
    def outside_knowledge(self) -> list[str]:
        """What it knows besides the corpus, by name, for the leaderboard."""
        return []

    @property
    def sources(self) -> list[Path]:
        """The user's files that it starts from. A run is as private as they are."""
        return []

    @cached_property
    def forerunners(self) -> list["DocumentModel"]:
        """Models that are fitted first, so that `build` can start from them."""
        return []

    def prepare(self, training_set: TrainingSet) -> None:
        self.training_set = training_set
        self.documents, self.n_words = training_set.documents, len(training_set.vocabulary)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed)
            self.build()

    def build(self) -> None:
        """Make `self.encoder` and any other weights, for `self.documents` and `self.n_words`."""
        raise NotImplementedError

    def frozen_encoder(self) -> Encoder:
        """The encoder for the weights as they are now. Validation calls it too, so it must change nothing."""
        return self.encoder.frozen()

    def word_tables(self) -> dict[str, Tensor]:
        """Word vectors to save beside those of the encoder."""
        return {}

    @torch.no_grad()
    def export(self) -> Model | None:
        """The trained model, if there is an encoder."""
        if not self.has_encoder:
            return None
        tables = {name: table.detach().cpu().numpy() for name, table in self.word_tables().items()}
        return Model(self.name, self.training_set.vocabulary, self.frozen_encoder(), tables)

    def preview(self) -> Model | None:
        """For the default curves. A model that is slow to finish may give a rougher one than `export` does."""
        return self.export()

    def restore(self, trained: Model) -> None:
        """Become ready to be scored with a saved model, without a fit."""

    def vectors(self, trained: Model | None, corpus: Corpus, rows: np.ndarray) -> np.ndarray:
        """Of these ascending rows of the corpus. `trained` is what `export` gave."""
        assert trained is not None
        vectors = np.empty((len(rows), trained.dim), np.float32)
        parts = list(corpus.documents.take(rows).spans(TOKENS_AT_ONCE))
        encoded = map_ahead(trained.encoder.encode, (corpus.documents.take(rows[part]) for part in parts))
        for part, some in zip(parts, encoded, strict=True):
            vectors[part] = some
        return vectors

    def normal(self, *shape: int, std: float = 1.0) -> Tensor:
        return torch.from_numpy(self.rng.standard_normal(shape, np.float32)).to(self.device).mul_(std)

    def tensor(self, array: np.ndarray) -> Tensor:
        return tensor(array.astype(np.float32, copy=False), next(self.parameters()))

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # batches are NumPy arrays, and each product moves what it needs

    def validation_step(self, batch: Documents, batch_idx: int) -> Any:
        """The callbacks score the vectors. A model may log more of its own here."""

    def test_step(self, batch: Documents, batch_idx: int) -> Any:
        """As `validation_step`, after the fit."""


@dataclass(eq=False, kw_only=True)
class GradientModel(DocumentModel):
    """A model that is trained on batches. Its randomness comes from `self.rng`, which each step seeds anew."""

    epochs: float | None
    epochs_at_10k: float
    batch_size: int
    lr: float
    decay_lr: bool
    eps: float
    weight_decay: float
    clip: float | None

    max_size_factor: ClassVar[float] = 8  # times `epochs_at_10k`, for the smallest corpora

    def prepare(self, training_set: TrainingSet) -> None:
        self.n_rows = len(training_set.documents)  # a model whose batches are not of documents changes it in `build`
        self.lr_factor = self.epoch_factor = 1.0  # and one that fits its schedule to the corpus, these
        super().prepare(training_set)
        self.steps_per_epoch = math.ceil(self.n_rows / self.batch_size)
        at_10k = self.epochs_at_10k * self.epoch_factor
        epochs = self.epochs or default_epochs(at_10k, len(self.documents), self.steps_per_epoch, self.max_size_factor)
        self.total_steps, self.steps_done = math.ceil(epochs * self.steps_per_epoch), 0
        self.batches = TrainingBatches(self.n_rows, self.steps_per_epoch, self.seed)
        log.info(f"{self.name}: {epochs:.3g} epochs, {self.total_steps:,} steps")

    @property
    def epochs_done(self) -> float:
        return self.steps_done / self.steps_per_epoch

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        """The mean loss of these rows under the key "loss", and any parts of it that are worth logging."""
        raise NotImplementedError

    def training_step(self, rows: np.ndarray) -> dict[str, Tensor]:
        self.rng = np.random.default_rng([self.seed, self.steps_done, self.global_rank, 1])
        self.steps_done += 1
        return self.loss(rows)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["steps_done"] = self.steps_done

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.steps_done = checkpoint["steps_done"]
        self.batches.skip = self.steps_done % self.steps_per_epoch

    def parameter_groups(self) -> Iterable[Any]:
        """For the optimiser. A model may give some of its weights a rate of their own."""
        return self.parameters()

    def lr_share(self, step: int, steps: int) -> float:
        return rate((step + 0.5) / steps) if self.decay_lr else 1

    def configure_optimizers(self) -> Any:
        lr = self.lr * self.lr_factor
        optimizer = AdamWithRows(self.parameter_groups(), lr, self.eps, self.weight_decay, self.clip)
        # By batches, of which a step of the optimiser may take several.
        scheduler = LambdaLR(optimizer, lambda _: self.lr_share(self.steps_done, self.total_steps))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


@dataclass(eq=False, kw_only=True)
class LikelihoodModel(GradientModel):
    """A model with a perplexity. Its decoder is saved in the run's folder, so that it can be scored again."""

    if TYPE_CHECKING:  # and not a field
        decoder: Any = None

    def make_encoder(self, n_words: int) -> TrainableEncoder:
        raise NotImplementedError

    def make_decoder(self) -> torch.nn.Module:
        """The weights beside the encoder's, with their shapes taken from `self.encoder`."""
        raise NotImplementedError

    def restore(self, trained: Model) -> None:
        self.encoder = self.make_encoder(len(trained.words))
        self.encoder.restore(trained.encoder)
        self.decoder = self.make_decoder()

    def log_likelihood(self, documents: Documents) -> Tensor:
        """log p(document), or a lower bound on it, with every position counted."""
        raise NotImplementedError

    @torch.no_grad()
    def score(self, documents: Documents) -> Tensor:
        """`log_likelihood` of any number of documents, the same at every call."""
        self.rng = np.random.default_rng(self.seed)
        return torch.cat([self.log_likelihood(chunk).cpu() for chunk in documents.chunks(1 << 15)])
