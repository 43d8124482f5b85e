"""Models and callbacks as a Lightning user would write them, for the tests to name in `_target_`."""

import os
import time
from dataclasses import dataclass

import torch
from pytorch_lightning import Callback

from docvecs.callbacks.evaluation import Evaluation
from docvecs.data.files import Files
from docvecs.encoders.pooling import PoolingEncoder
from docvecs.errors import Interrupted
from docvecs.models.mldv import Mldv
from docvecs.models.softmax import log_likelihood


class Watcher(Callback):
    def __init__(self):
        self.epochs = self.batches = 0

    def on_train_batch_start(self, trainer, model, *_):
        self.batches += 1
        self.log("watched/rate", trainer.optimizers[0].param_groups[0]["lr"])

    def on_train_epoch_end(self, *_):
        self.epochs += 1
        self.log_dict({"watched/epochs": self.epochs, "watched/batches": self.batches})

    def on_test_epoch_end(self, *_):
        self.log("watched/test", 7)


class WatchingEvaluation(Watcher, Evaluation):
    def evaluate(self, scored):
        yield "watched/by_evaluation", self.batches


class Stop(Callback):
    """Ends the run as each step but the first begins, just after its checkpoint."""

    steps = 0

    def on_train_batch_start(self, trainer, model, batch, batch_idx):
        if self.steps and not batch_idx % trainer.accumulate_grad_batches:
            raise Interrupted(15)
        self.steps += 1


@dataclass(eq=False, kw_only=True)
class HalvedEachEpoch(Mldv):
    def configure_optimizers(self):
        optimizer = torch.optim.Adam(self.parameters(), self.lr)
        return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)]

    def validation_step(self, batch, batch_idx):
        self.log("val/documents", len(batch), reduce_fx="sum", batch_size=1)


@dataclass(eq=False, kw_only=True)
class HalvedOnPlateau(Mldv):
    def configure_optimizers(self):
        optimizer = torch.optim.Adam(self.parameters(), self.lr)
        scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, "max", 0.5, 0, 10, "abs")  # never gains 10
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "monitor": "val/map"}}


class World(Callback):
    def on_train_epoch_end(self, trainer, _):
        self.log("processes", trainer.world_size)


@dataclass(eq=False, kw_only=True)
class OnOurEncoder(Mldv):
    def build(self):
        self.encoder = PoolingEncoder(self.n_words, self.dim, norm=1)
        self.encoder.table.weight.data = self.normal(self.n_words, self.dim, std=self.init_std)
        self.outputs = torch.nn.Parameter(self.normal(self.n_words, self.dim, std=self.init_std))

    def loss(self, rows):
        documents = self.documents.take(rows)
        return {"loss": -log_likelihood(documents.counts, self.encoder(documents), self.outputs).mean()}


@dataclass(eq=False, kw_only=True)
class Slow(Files):
    def read(self):
        time.sleep(float(os.environ.get("READING_SECONDS", 0)))
        return super().read()
