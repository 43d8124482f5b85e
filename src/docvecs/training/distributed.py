"""A fit in several processes, on Lightning's DDP. The first process alone writes, and scores the model."""

import os
from typing import Any

import numpy as np
import torch
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities import rank_zero_only
from torch import Tensor

from docvecs.config.devices import is_distributed
from docvecs.runs.settings import Config


def is_first_process() -> bool:
    """Known before the processes have met. Without torchrun or Slurm, NODE_RANK tells the machines apart."""
    return not rank_zero_only.rank and not int(os.environ.get("NODE_RANK", 0))  # type: ignore[attr-defined]


def cluster_environment(trainer: Config) -> ClusterEnvironment:
    """Who starts the processes. Left to itself, Lightning takes any process in a Slurm job for a task of `srun`."""
    if is_distributed(trainer) and TorchElasticEnvironment.detect():
        return TorchElasticEnvironment()
    # Only the tasks that srun starts have a step. The script of a batch job has the job's other variables.
    if is_distributed(trainer) and "SLURM_STEP_ID" in os.environ and int(os.environ.get("SLURM_NTASKS", 1)) > 1:
        return SLURMEnvironment(auto_requeue=False)  # its checkpoints would bypass the run's own
    return LightningEnvironment()


class SharedBatches(DDPStrategy):
    """Every process is given the whole batch and takes its share, so a step is that of a single process."""

    def __init__(self) -> None:
        # NCCL cannot reduce the tables' sparse gradients. Buffers are constants that each process computes.
        super().__init__(process_group_backend="gloo", broadcast_buffers=False)

    def training_step(self, rows: np.ndarray) -> dict[str, Tensor]:
        share = rows[self.global_rank :: self.world_size]
        # A process with no share must still join the others in reducing gradients. Its row weighs nothing.
        parts: Any = super().training_step(share if len(share) else rows[:1])
        weight = len(share) / len(rows)
        means = self.reduce(torch.stack([*parts.values()]).detach() * weight, reduce_op="sum")
        # All see the whole batch's loss, so the curve is right, and a NaN in one process stops them all.
        whole = dict(zip(parts, means, strict=True))
        own = parts["loss"] * (weight * self.world_size)  # DDP takes the mean of the gradients
        return whole | {"loss": whole["loss"] + (own - own.detach())}
