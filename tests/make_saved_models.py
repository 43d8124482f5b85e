"""Write tests/saved_models: a tiny model of each encoder kind, and the vectors that it must always give.

Run `python tests/make_saved_models.py` only before a format version is released. After that, these folders stand
for users' models, and a test that fails on them means that a change would break those.
"""

import json
import shutil
from pathlib import Path

from docvecs import DocVectorizer
from docvecs.inference.storage import FORMAT_VERSION

FOLDER = Path(__file__).parent / "saved_models"
MODELS = [None, "savae", "pv_dm", "lda"]  # None is the default model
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
    "crème",
    "unheard",
    "",
]


def main():
    version = FOLDER / f"v{FORMAT_VERSION}"
    shutil.rmtree(version, ignore_errors=True)
    for name in MODELS:
        model = DocVectorizer(name, dim=4).fit(TRAINING).model_
        model.save(folder := version / model.encoder.kind)
        expected = dict(zip(TEXTS, model.encode(TEXTS).astype(float).round(7).tolist(), strict=True))
        folder.with_suffix(".json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
