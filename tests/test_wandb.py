"""What reaches W&B, read back from its real offline files. No test talks to W&B."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
import yaml
from conftest import ROOT
from runs import DATA, command, contents, jobs, run_process, scores, wandb_runs, workplace  # noqa: F401

# ruff: noqa: F811
TRAIN = f"train {DATA} model.dim=8 callbacks.probe=null"


def test_losses_metrics_and_tables_reach_the_file(command):
    command(f"{TRAIN} model=savae model.epochs=4 logger.extras.log_text=true out=run")
    (logged,) = wandb_runs("run")
    assert (logged.run.display_name, logged.run.project, logged.exit_codes) == ("run", "docvecs", [0])
    assert {
        "model.name": "savae",
        "model.dim": 8,
        "data.name": "files",
        "seed": 0,
    }.items() <= logged.config.items()
    losses = [(row["epoch"], row["train/loss"]) for row in logged.history if "train/loss" in row]
    assert losses == pl.read_parquet("run/tables/history.parquet").select("epoch", "train/loss").rows()
    assert logged.axes["train/*"] == "epoch"
    assert json.loads(Path("run/metrics.json").read_text()).items() <= logged.history[-1].items()
    assert logged.tables["test/curve_table"].rows() == pl.read_parquet("run/tables/test_curve.parquet").rows()
    assert logged.tables["nearest_words"].equals(pl.read_parquet("run/tables/nearest_words.parquet"))
    points = logged.tables["documents/map_table"]
    assert points["label"].to_list() == [f"topic{row % 4}" for row in range(300)]
    assert points.columns == ["x", "y", "label", "split", "row", "id", "text"]
    assert not logged.artifacts  # they are staged outside the run, by absolute paths


def test_texts_ids_and_the_model_go_only_on_request(command):
    identifier, text, _ = pl.read_csv("train.csv").row(17)
    command(f"{TRAIN} model=lsi out=plain")
    command(f"{TRAIN} model=lsi out=asked logger.extras.log_text=true logger.extras.log_model=true")
    for folder, expected in {"plain": False, "asked": True}.items():
        everything = b"".join(contents(f"{folder}/wandb").values())
        assert (identifier.encode() in everything) == (text[:60].encode() in everything) == expected
    (model,) = [artifact for artifact in wandb_runs("asked")[0].artifacts if artifact.type == "model"]
    assert {entry.path for entry in model.manifest.contents} == {p.name for p in Path("asked/model").iterdir()}


def test_each_job_is_a_run_of_its_own_with_the_same_metric_names(command):
    command(f"{TRAIN} -m model=mldv,pv_dbow model.epochs=1 out=pair")
    (first,), (second,) = (wandb_runs(f"pair/{job}") for job in jobs("pair"))
    assert [(one.run.run_group, one.run.display_name) for one in (first, second)] == [
        ("pair", "mldv"),
        ("pair", "pv_dbow"),
    ]
    assert first.history[-1].keys() == second.history[-1].keys()
    assert second.history[-1]["test/map"] == scores("pair/pv_dbow")["test/map"]


@pytest.fixture
def listener():
    """A server of the test's own, and an environment that sends it all of wandb's traffic."""
    heard = []

    class Refuse(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(self.path)
            self.send_error(401)

        do_GET = do_PUT = do_CONNECT = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        proxies = {name: url for scheme in ("http_proxy", "https_proxy") for name in (scheme, scheme.upper())}
        own = {"WANDB_BASE_URL": url, "WANDB_API_KEY": "0" * 40, "no_proxy": "", "NO_PROXY": ""}
        environment = {name: value for name, value in os.environ.items() if name != "WANDB_SERVICE"}
        yield SimpleNamespace(heard=heard, url=url, environment=environment | proxies | own)
        server.shutdown()


def test_nothing_goes_online_unless_the_command_asks(listener):
    for folder in ("wandb", "home"):
        Path(folder).mkdir()
        Path(folder, "settings").write_text(f"[default]\nmode = online\nbase_url = {listener.url}\n")
    eager = {
        "MODE": "online",
        "ERROR_REPORTING": "true",
        "RUN_ID": "one",
        "CONFIG_DIR": "home",
        "DIR": "home",
    }
    environment = listener.environment | {f"WANDB_{name}": value for name, value in eager.items()}
    run_process(f"{TRAIN} -m model=lsi seed=0,1 logger.extras.log_model=true out=sweep", env=environment)
    assert listener.heard == []
    assert len({run.run.run_id for job in jobs("sweep") for run in wandb_runs(f"sweep/{job}")}) == 2

    refused = run_process(f"{TRAIN} model=lsi logger.mode=online out=run", status=2, env=environment)
    assert listener.heard  # so the silence above was not the listener's fault
    assert "W&B did not start" in refused.err
    assert not Path("run").exists()


def test_the_sweep_file_works_with_the_agents_own_way_of_starting_a_run(monkeypatch):
    from wandb.wandb_agent import Agent

    sweep = yaml.safe_load((ROOT / "wandb_sweep.yaml").read_text())
    chosen = {"model.lr": 1e-05, "model.batch_size": 64, "model.epochs": 2}
    assert chosen.keys() == sweep["parameters"].keys()
    monkeypatch.setattr(os, "environ", dict(os.environ))  # the agent writes to it
    os.environ.pop("WANDB_SERVICE", None)
    os.environ.update(WANDB_SWEEP_ID="sweep1", WANDB_PROJECT="chosen", WANDB_ENTITY="team")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # Only the part of the agent that starts a run, given what the server would have sent.
    line = [*sweep["command"], *DATA.split(), "logger.mode=offline", "out=run"]
    agent = SimpleNamespace(
        _sweep_command=line, _run_processes={}, _function=None, _in_jupyter=False, _forward_signals=False
    )
    arguments = {key: {"value": value} for key, value in chosen.items()}
    Agent._command_run(agent, {"run_id": "given1", "program": str(ROOT / sweep["program"]), "args": arguments})
    assert agent._run_processes["given1"].wait() == 0
    (logged,) = wandb_runs("run")
    run = logged.run
    assert (run.run_id, run.sweep_id, run.project, run.entity) == ("given1", "sweep1", "chosen", "team")
    assert chosen.items() <= logged.config.items()
    assert yaml.safe_load(Path("run/config.yaml").read_text())["model"]["lr"] == 1e-05
    assert logged.history[-1][sweep["metric"]["name"]] == scores("run")["val/map"]
    assert "test/map" not in scores("run")
