"""Two real processes on the CPU."""

import socket
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import ROOT
from runs import QUICK, command, finish, process, run_process, scores, vectors, workplace  # noqa: F401

from docvecs import DocvecsError, DocVectorizer

# ruff: noqa: F811
ODD_BATCHES = f"{QUICK} model.batch_size=35 model.epochs=5"


def test_two_processes_take_the_steps_of_one(command):
    """MLDV's loss draws nothing, so a document that is lost or counted twice would change the vectors."""
    line = f"train {ODD_BATCHES} model=mldv"
    assert run_process(f"{line} trainer=ddp out=two").out.count("Run saved") == 1
    command(f"{line} out=one")
    np.testing.assert_allclose(vectors("two"), vectors("one"), atol=1e-4)
    assert sorted(path.name for path in Path().iterdir()) == ["one", "test.csv", "train.csv", "two"]


def test_two_nodes_under_torchrun_with_sparse_gradients(command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--master-addr=127.0.0.1"]
    line = f"--master-port={port} {ROOT / 'train.py'} {ODD_BATCHES} trainer=ddp trainer.devices=1 trainer.num_nodes=2"
    with (
        process(f"--node-rank=0 {line} out=run", torchrun) as first,
        process(f"--node-rank=1 {line} out=run", torchrun) as second,
    ):
        assert "Run saved" in finish(first).out
        assert not finish(second).out
    command("evaluate run=run callbacks.probe=null out=again")
    assert scores("run") == pytest.approx(scores("again"))
    assert scores("run")["test/map"] > 0.8


@pytest.mark.parametrize(("line", "message"), [("model=lsi", "in one process"), ("-m seed=0,1", "cannot each be")])
def test_what_cannot_be_distributed_says_so_first(command, line, message):
    assert message in command(f"train {QUICK} trainer=ddp out=run {line}", status=2).err
    assert not Path("run").exists()


def test_the_estimator_refuses_several_processes():
    with pytest.raises(DocvecsError, match="one process"):
        DocVectorizer(trainer="ddp").fit(["some text"])


@pytest.mark.skipif(torch.accelerator.is_available(), reason="there is a GPU")
def test_the_estimator_says_that_there_is_no_gpu():
    with pytest.raises(DocvecsError, match="use trainer=cpu"):
        DocVectorizer(trainer="gpu").fit(["some text"])
