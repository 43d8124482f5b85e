"""Write tests/saved_models: a tiny model of the kind that this format version adds, and its vectors.

Run `python tests/make_saved_models.py` only before a format version is released. After that, these folders stand
for users' models, and a test that fails on them means that a change would break those.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from static_models import write_static

from docvecs import DocVectorizer
from docvecs.inference.storage import FORMAT_VERSION

FOLDER = Path(__file__).parent / "saved_models"
PIECES = ["print", "paper", "of", "no", "##s", "東"]
TRAINING = [
    "the printer jams",
    "the printer has no paper",
    "paper jams the printer",
    "café in 東京",
    "the café has no crème",
    "crème in the café in 東京",
] * 3
TEXTS = [
    "The printer has no paper, no paper!",
    "CAFE\u0301 in 東京",
    "jams unheard-of",
    "crème printers",
    "unheard",
    "",
]


def main():
    version = FOLDER / f"v{FORMAT_VERSION}"
    shutil.rmtree(version, ignore_errors=True)
    with TemporaryDirectory() as scratch:
        write_static(start := Path(scratch, "start"), PIECES)
        model = DocVectorizer("adapted", dim=4, start=str(start), longest_phrase=2).fit(TRAINING).model_
    model.save(folder := version / model.encoder.kind)
    expected = dict(zip(TEXTS, model.encode(TEXTS).astype(float).round(7).tolist(), strict=True))
    folder.with_suffix(".json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
