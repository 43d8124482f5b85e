"""What every model has. A model is a loss; only its encoder is needed after training."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from docvecs.encoders.base import Encoder
from docvecs.encoders.model import Model
from docvecs.encoders.table import tensor
from docvecs.models.optimiser import AdamWithRows
from docvecs.settings import check_settings
from docvecs.text.documents import Documents

REFERENCE_CORPUS = 10_000  # documents
MIN_STEPS = 50
WARM_UP = 0.1


@dataclass(eq=False, kw_only=True)
class DocumentModel(LightningModule):
    """The fields are the keys of the model's YAML, which holds their defaults."""

    name: str
    dim: int
    seed: int

    may_be_zero: ClassVar[set[str]] = {"seed", "weight_decay", "dropout"}
    holds_out: ClassVar[bool] = False  # keeps the validation part out of training, to stop on it

    def __post_init__(self) -> None:
        super().__init__()
        check_settings(self, "model", self.may_be_zero, below_one={"dropout"})
        self.rng = np.random.default_rng(self.seed)
        self.total_steps = 0
        self.encoder: Encoder
        self.trained: Model  # the encoder with its vocabulary, once there is one

    def prepare(self, documents: Documents, n_words: int) -> None:
        self.documents, self.n_words = documents, n_words
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed)
            self.build()

    def build(self) -> None:
        """Make `self.encoder` and any other weights, for `self.documents` and `self.n_words`."""
        raise NotImplementedError

    def finish(self) -> None:
        """Complete `self.encoder` after training."""

    def word_tables(self) -> dict[str, Tensor]:
        """Word vectors to save beside those of the encoder."""
        return {}

    def normal(self, *shape: int, std: float = 1.0) -> Tensor:
        return torch.from_numpy(self.rng.standard_normal(shape, np.float32)).to(self.device).mul_(std)

    def tensor(self, array: np.ndarray) -> Tensor:
        return tensor(array.astype(np.float32, copy=False), next(self.parameters()))

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # batches are NumPy arrays, and each product moves what it needs

    def on_test_start(self) -> None:
        self._encoded: list[np.ndarray] = []

    def test_step(self, batch: Documents) -> None:
        self._encoded.append(self.encoder.encode(batch))

    @property
    def vectors(self) -> np.ndarray:
        """Those of all the corpus's documents, once the test loop has encoded them."""
        if len(self._encoded) > 1:
            self._encoded = [np.concatenate(self._encoded)]
        return self._encoded[0]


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

    def prepare(self, documents: Documents, n_words: int) -> None:
        self.n_rows = len(documents)  # a model whose batches are not of documents changes this in `build`
        self.lr_factor = self.epoch_factor = 1.0  # and one that fits its schedule to the corpus, these
        super().prepare(documents, n_words)
        self.steps_per_epoch = math.ceil(self.n_rows / self.batch_size)
        # A larger corpus needs more steps, but fewer passes.
        factor = min(math.sqrt(REFERENCE_CORPUS / len(documents)), self.max_size_factor) * self.epoch_factor
        epochs = self.epochs or max(self.epochs_at_10k * factor, 1, MIN_STEPS / self.steps_per_epoch)
        self.total_steps = math.ceil(epochs * self.steps_per_epoch)

    def loss(self, rows: np.ndarray) -> dict[str, Tensor]:
        """The mean loss of these rows under the key "loss", and any parts of it that are worth logging."""
        raise NotImplementedError

    def training_step(self, rows: np.ndarray) -> dict[str, Tensor]:
        self.rng = np.random.default_rng([self.seed, self.global_step, self.global_rank, 1])
        return self.loss(rows)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # A checkpoint is saved as a step starts, and Lightning would count that step as one already taken.
        progress = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]
        for counts in progress["total"], progress["current"]:
            counts.update(dict.fromkeys(counts, checkpoint["global_step"]))
        progress["is_last_batch"] = False

    def configure_optimizers(self) -> Any:
        def rate(step: int) -> float:
            done = (step + 0.5) / self.total_steps
            return max(min(done / WARM_UP, (1 - done) / (1 - WARM_UP)), 0) if self.decay_lr else 1

        optimizer = AdamWithRows(self.parameters(), self.lr * self.lr_factor, self.eps, self.weight_decay, self.clip)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, rate)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


@dataclass(eq=False, kw_only=True)
class LikelihoodModel(GradientModel):
    """A model with a perplexity. Its decoder is saved in the run's folder, so that it can be scored again."""

    if TYPE_CHECKING:  # and not a field
        decoder: Any = None

    def make_decoder(self) -> torch.nn.Module:
        """The weights beside the encoder's, with their shapes taken from `self.encoder`."""
        raise NotImplementedError

    def log_likelihood(self, documents: Documents) -> Tensor:
        """log p(document), or a lower bound on it, with every position counted."""
        raise NotImplementedError

    @torch.no_grad()
    def score(self, documents: Documents) -> Tensor:
        """`log_likelihood` of any number of documents, the same at every call."""
        self.rng = np.random.default_rng(self.seed)
        return torch.cat([self.log_likelihood(chunk).cpu() for chunk in documents.chunks(1 << 15)])
