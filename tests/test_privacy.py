"""Nothing of a user's file is lost, left behind, or shown to anyone who could not read it."""

import os
import shutil
import socket
import stat
from pathlib import Path

import polars as pl
import pytest
from filelock import FileLock
from runs import DATA, QUICK, command, contents, run_process, wandb_runs, workplace  # noqa: F401

import docvecs
from docvecs.data.cache import cached
from docvecs.disk.privacy import is_private

# ruff: noqa: F811
LSI = f"train {QUICK} model=lsi"


@pytest.fixture(autouse=True)
def usual_umask(workplace):
    earlier = os.umask(0o022)
    for name in "train.csv", "test.csv":
        Path(name).chmod(0o644)
    yield
    assert os.umask(earlier) == 0o022


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def open_to_others(*places):
    paths = (path for place in map(Path, places) for path in (place, *place.rglob("*")))
    return [path for path in paths if not path.is_symlink() and mode(path) & 0o077]


def test_no_output_replaces_what_the_run_read_under_any_name(command):
    Path("corpus.txt").write_text("\n".join(pl.read_csv("train.csv")["text"]))
    command("train data=files data.path=corpus.txt model=lsi model.dim=4 logger=none out=run")
    os.link("corpus.txt", "hard.csv")
    Path("soft.md").symlink_to("corpus.txt")
    before = contents(".")
    for line in (
        "words run -o corpus.txt",
        "words run/model -o ./run/../corpus.txt",
        "encode run test.csv -o hard.csv",
        "encode run test.csv -o test.csv",
        "encode run test.csv -o run/documents.parquet",
        "compare run -o soft.md",
    ):
        assert "would destroy an input" in command(line, status=2).err
    assert contents(".") == before
    with Path("corpus.txt").open("a") as file:
        file.write("\nan edit")
    command("words run -o corpus.txt", status=2)
    Path("moved.txt").write_bytes(before[Path("corpus.txt")])
    command("words run -o moved.txt", status=2)


def test_no_output_replaces_what_the_run_that_it_started_from_read(command):
    line = "train data=files model.epochs=1 logger=none callbacks=none"
    command(f"{line} data.path=train.csv out=first")
    command(f"{line} data.path=test.csv model.start=first out=second")
    assert "would destroy an input" in command("encode second test.csv -o train.csv", status=2).err


@pytest.mark.parametrize("line", ["words run -o out.txt", "encode run test.csv -o out.csv", "compare run -o out.md"])
@pytest.mark.parametrize("earlier", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(command, line, earlier):
    command(f"{LSI} out=run")
    (output := Path(line.split()[-1])).write_text("old")
    output.chmod(earlier)
    command(line)
    assert output.read_text() != "old"
    assert mode(output) == earlier


def test_copies_of_a_private_file_are_private(command):
    Path("test.csv").chmod(0o640)  # its group need not be that of the copies
    Path("page.html").write_text("old")
    command(f"train {DATA} model=lsi model.dim=4 logger=csv out=run")
    command("evaluate run=run out=again")
    command("compare run -o page.html")
    command("words run -o words.txt")
    command("encode run/model train.csv -o vectors.npy")
    docvecs.load("run").save("model")
    assert not open_to_others("run", "again", "page.html", "words.txt", "vectors.npy", "vectors.ids.jsonl", "model")


def test_copies_of_a_shared_file_can_be_shared(command):
    command(f"{LSI} out=run")
    command("compare run -o page.html")
    assert {mode(path) for path in ("run/documents.parquet", "run/model/encoder.safetensors", "page.html")} == {0o644}
    Path("test.csv").chmod(0o600)
    command("encode run test.csv -o vectors.csv")
    assert mode("vectors.csv") == 0o600


def test_a_file_is_as_private_as_the_folders_between_it_and_its_copy():
    Path("closed").mkdir(0o700)
    source = Path(shutil.copy("train.csv", "closed"))
    Path("link.csv").symlink_to(source)
    assert is_private([source], Path("run"))
    assert is_private([Path("link.csv").absolute()], Path("run"))
    assert not is_private([source], Path("closed/run"))


def test_by_default_nothing_reaches_wandb_or_stays_outside_the_run(tmp_path):
    table = pl.read_csv("train.csv")
    table.with_columns(text=pl.col("text") + " hunter2", label=pl.col("label") + "@example.com").write_csv("train.csv")
    for name in "home", "temporary":
        Path(name).mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("WANDB", "DOCVECS", "XDG"))}
    places = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "temporary")}
    line = "train data=files data.path=train.csv model=lsi model.dim=4 callbacks.nearest_words.words=[hunter2] out=run"
    run_process(line, env=kept | places)

    assert "hunter2" in pl.read_parquet("run/tables/nearest_words.parquet")["word"]
    everything = b"".join(
        content for place in ("run/wandb", "home", "temporary") for content in contents(place).values()
    )
    for secret in b"hunter2", b"example.com", b"topic1", b"train-17":
        assert secret not in everything
    assert not [*Path("home").rglob("*.parquet"), *Path("home").rglob("staging/*"), *Path("run").glob(".cache")]
    (logged,) = wandb_runs("run")
    assert logged.run.host != socket.gethostname()
    assert logged.tables["documents/map_table"]["label"].to_list() == [row % 4 + 1 for row in range(240)]
    assert not logged.artifacts


def test_a_home_folder_that_cannot_be_written_is_not_needed(tmp_path):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("WANDB", "DOCVECS", "XDG"))}
    home = str(tmp_path / "train.csv" / "home")  # below a file, where even root cannot write
    run_process("train model=lsi callbacks.probe=null out=run", env=kept | {"HOME": home})
    assert "nearest_words" in wandb_runs("run")[0].tables  # as the corpus is public


def test_a_score_that_fails_leaves_the_vectors(command, monkeypatch):
    monkeypatch.setattr("docvecs.callbacks.clusters.ClusterEvaluation.evaluate", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        command(f"{LSI} out=run")
    assert len(pl.read_parquet("run/documents.parquet")) == 300


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("cut")])
def test_a_damaged_cache_is_built_again(damage):
    def build(folder):
        (folder / "part").write_text("whole")

    damage(cached("key", [Path("cache")], build) / "part")
    assert (cached("key", [Path("cache")], build) / "part").read_text() == "whole"
    assert cached("key", [Path("cache")], None) == Path("cache/key")
    assert cached("key", [Path("train.csv/cache"), Path("scratch")], build) == Path("scratch/key")


def test_the_next_output_clears_the_draft_of_a_killed_one_and_no_other(command):
    command(f"{LSI} out=run")
    for name in "killed", "working":
        Path(f".docvecs-{name}.partial").mkdir()
        Path(f".docvecs-{name}.partial/lock").touch()
    with FileLock(".docvecs-working.partial/lock"):
        command("encode run test.csv -o vectors.parquet")
    assert [path.name for path in Path().glob(".*")] == [".docvecs-working.partial"]
