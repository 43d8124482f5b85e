"""Shared fixtures. Nothing that a test does reaches the user's cache or folders."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCVECS_CACHE", str(tmp_path_factory.mktemp("cache")))
        if data := os.environ.get("DOCVECS_DATA"):
            patch.setenv("DOCVECS_DATA", str(Path(data).resolve()))
        yield


@pytest.fixture
def docvecs_command(tmp_path):
    """Runs `docvecs ...` as a real process, in the test's folder."""

    def run(*arguments, **options):
        command = [str(Path(sys.executable).with_name("docvecs")), *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **options)

    return run
