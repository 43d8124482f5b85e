"""The docs' examples, followed as written."""

import os
import re
import shutil
import sys
from pathlib import Path

from conftest import ROOT
from runs import run_process, scores, workplace  # noqa: F401

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_adding_a_model_and_a_corpus():
    page = (ROOT / "docs/extending.md").read_text("utf-8")
    shutil.copytree(ROOT / "src/docvecs", "docvecs")
    shutil.copytree(ROOT / "conf", "docvecs/conf")
    for name, content in re.findall(r"^`(?:src/docvecs/)?(\S+)`\n\n```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        Path("docvecs", name).write_text(content)
    options = re.search(r"```sh\npython train.py (.*)", page)[1]
    program = [sys.executable, ROOT / "train.py"]
    run_process(f"{options} out=run", program=program, env=os.environ | {"PYTHONPATH": str(Path.cwd())})
    assert scores("run")["test/map"] > 0.5  # chance is about a third


def test_the_python_page():
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)), names)
    assert names["vectors"].shape == (2, 50)
    assert list(names["pipeline"].predict(["printer paper", "lost password"])) == ["printer", "login"]


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], page
