import hashlib
import json
import shutil
import sys

import numpy as np
import pytest
import torch
from conftest import ROOT

import docvecs
from docvecs import DocvecsError
from docvecs.inference.encoder import Encoder
from docvecs.inference.storage import FORMAT_VERSION

SAVED = ROOT / "tests" / "saved_models"
FILES = ["model.json", "vocabulary.json", "encoder.safetensors", "words.safetensors"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAVED / "v1" / "pooling", tmp_path / "saved")


def edit(folder, signed=False, **changes):
    """Change model.json, and if `signed` its checksum too."""
    manifest = json.loads((folder / "model.json").read_text()) | changes
    digests = manifest.pop("sha256")
    if signed:
        digests["model.json"] = hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
    (folder / "model.json").write_text(json.dumps(manifest | {"sha256": digests}))


def test_every_encoder_has_a_saved_model():
    assert {path.stem for path in SAVED.glob("*/*.json")} == {
        kind for kind, encoder in Encoder.kinds().items() if encoder.__module__.startswith("docvecs.")
    }


@pytest.mark.parametrize("path", sorted(SAVED.glob("*/*.json")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_saved_earlier_gives_its_vectors(path):
    expected = json.loads(path.read_text())
    with pytest.warns(docvecs.NoKnownWordsWarning, match="2 of 6"):
        vectors = docvecs.load(path.with_suffix("")).encode(list(expected))
    np.testing.assert_allclose(vectors, list(expected.values()), rtol=1e-4, atol=1e-5)


def test_a_model_needs_its_folder_only_while_loading(folder, tmp_path):
    state = torch.get_rng_state()
    model = docvecs.load(folder)
    assert torch.get_rng_state().equal(state)
    before, contents = model.encode(["the printer"]), {name: (folder / name).read_bytes() for name in FILES[1:]}
    for name in FILES:
        (folder / name).write_bytes(b"")
    assert np.array_equal(model.encode(["the printer"]), before)
    model.save(tmp_path / "again")
    assert {name: (tmp_path / "again" / name).read_bytes() for name in FILES[1:]} == contents
    assert docvecs.load(tmp_path / "again").encoder.settings == model.encoder.settings


def test_saving_never_overwrites(folder):
    with pytest.raises(DocvecsError, match="exists already"):
        docvecs.load(folder).save(folder)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["missing", "empty", "cut off", "one bit"])
def test_damage_is_refused_by_name(folder, name, damage):
    content = (folder / name).read_bytes()
    middle = len(content) // 2
    flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes({"empty": b"", "cut off": content[:middle], "one bit": flipped}[damage])
    with pytest.raises(DocvecsError, match=name):
        docvecs.load(folder)


def test_a_changed_setting_is_damage(folder):
    edit(folder, tokenizer="whitespace")
    with pytest.raises(DocvecsError, match=r"model\.json is damaged"):
        docvecs.load(folder)
    edit(folder, signed=True)
    assert docvecs.load(folder).vocabulary.tokenizer.kind == "whitespace"


def test_a_newer_format_is_refused(folder):
    edit(folder, format_version=FORMAT_VERSION + 1)
    with pytest.raises(DocvecsError, match=f"format version {FORMAT_VERSION + 1}.*Upgrade"):
        docvecs.load(folder)


def test_a_class_path_is_not_imported(folder, monkeypatch):
    (folder / "stowaway.py").write_text("Encoder = dict")
    monkeypatch.syspath_prepend(folder)
    edit(folder, signed=True, encoder="stowaway.Encoder")
    with pytest.raises(DocvecsError, match="stowaway"):
        docvecs.load(folder)
    assert "stowaway" not in sys.modules


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(DocvecsError, match=r"has no model\.json"):
        docvecs.load(tmp_path)
    with pytest.raises(DocvecsError, match="~no such user does not exist"):
        docvecs.load("~no such user")
