"""The package as users get it: installed, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import venv
from pathlib import Path

import polars as pl
import pytest
from conftest import ROOT
from planted import write_planted

# Without --ignore-installed, pip would take the checkout's own install for the one that is asked for.
INSTALL = "python -m pip install --ignore-installed --no-deps --no-index --no-build-isolation"


def shell(script, folder, environment=None):
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the tracked files."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in shell("git ls-files -z", ROOT).split("\0"):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "source" / name, follow_symlinks=False)
    return tmp_path / "source"


@pytest.fixture
def environment(tmp_path):
    """A new venv's variables. It borrows this venv's packages, but not the hook that finds the checkout."""
    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(pl.__file__).parent.parent))
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    return kept | {"PATH": f"{tmp_path / 'venv/bin'}:{os.environ['PATH']}", "PIP_NO_CACHE_DIR": "1"}


def empty_folder_beside_install(source, environment):
    shutil.rmtree(source)
    (folder := source.with_name("empty")).mkdir()
    places = shell("command -v docvecs; python -c 'import docvecs; print(docvecs.__file__)'", folder, environment)
    assert [Path(place).is_relative_to(source.with_name("venv")) for place in places.splitlines()] == [True] * 2
    return folder


@pytest.fixture
def folder(source, environment):
    """An empty one, with docvecs installed from a wheel."""
    shell("python -m pip wheel --no-deps --no-index --no-build-isolation -w ../wheels .", source, environment)
    shell(f"{INSTALL} ../wheels/*.whl", source, environment)
    return empty_folder_beside_install(source, environment)


def test_it_is_extended_from_outside(folder, environment):
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    for name, content in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)

    printed = shell(re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1], folder, environment)

    metrics = json.loads((folder / "run/metrics.json").read_text())
    assert metrics["test/map"] > 0.5  # chance is about a third
    assert metrics["test/spread"] > 0
    assert "(1, 50)" in printed
    assert "Import the module" in shell("docvecs words run socket 2>&1 || true", folder, environment)


def test_the_readmes_walk_through_works_from_a_wheel(folder, environment):
    section = (ROOT / "README.md").read_text("utf-8").partition("## Your own documents\n")[2]

    printed = shell(re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1], folder, environment)

    assert (
        "Paper is stuck in the printer tray" in printed.replace("**", "").splitlines()[-3]
    )  # the last search's best of three
    assert pl.read_parquet(folder / "vectors.parquet")["id"].equals(pl.read_csv(folder / "tickets.csv")["id"])


def test_an_install_from_git_can_train(source, environment):
    author = "-c user.name=test -c user.email= -c commit.gpgsign=false"
    shell(f"git init && git add . && git {author} commit -m copy", source, environment)
    shell(f"{INSTALL} git+{source.as_uri()}", source, environment)
    folder = empty_folder_beside_install(source, environment)
    write_planted(folder / "planted.csv")

    shell(
        "docvecs train data=files data.path=planted.csv model.epochs=2 logger=none out=run",
        folder,
        environment,
    )

    assert len(pl.read_parquet(folder / "run/documents.parquet")) == 240
    assert "val/map" in (folder / "run/metrics.json").read_text()
