"""How soon a saved model gives its first vector, and how fast it encodes beside an earlier release.

The earlier release fits a model of each encoder, and both releases encode with it. Each also fits its own default.
English is 20 Newsgroups. Unless files are given, Russian and Chinese are the same posts respelled in those scripts.
"""

import argparse
import json
import re
import statistics
import string
import subprocess
import sys
import time
import zlib
from pathlib import Path

from benchmarks.targets import judge, table

OUT = Path("runs/benchmarks/serving")
FITTED, ENCODED = 1_500_000, 4_000_000  # characters
MODELS = {  # A short fit gives an encoder of the same shape.
    "pooling": {"model": "contrastive", "epochs": 1},
    "mlp": {"model": "nvdm", "epochs": 1},
    "topics": {"model": "lda", "iterations": 5},
    "fold_in": {"model": "pv_dbow", "epochs": 1},
    "fold_in with a window": {"model": "pv_dm", "epochs": 1},
    "default": {"epochs": 1},
}
SHORT_TEXTS = {
    "ASCII": "My graphics card's driver crashes when I open a second window",
    "other scripts": "My graphics card’s driver crashes in the café in 東京",
}
# Answers each line of [what, folder, texts, detail] with the seconds that it took.
WORKER = """
import json, os, sys, time, warnings
import docvecs
warnings.simplefilter("ignore")
for line in sys.stdin:
    what, folder, texts, detail = json.loads(line)
    texts = json.load(open(texts)) if isinstance(texts, str) else texts
    times = [0]
    if what == "fit" and not os.path.exists(folder):
        docvecs.DocVectorizer(**detail).fit(texts).save(folder)
    elif what == "encode":
        model = docvecs.load(folder)
        model.encode([" ".join(model.words[:300])] * 10)  # for its imports and indexes
        if remembering := sys.modules.get("docvecs.text.segment_words"):
            remembering._remembering.cache_clear()  # or it would know these texts from the last round
        for _ in range(detail):
            started = time.perf_counter()
            model.encode(texts)
            times.append(time.perf_counter() - started)
    print(sorted(times)[len(times) // 2], flush=True)
"""
FIRST_VECTOR = """
import docvecs, re, sys
docvecs.load(sys.argv[1]).encode([sys.argv[2]])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


class Release:
    def __init__(self, python):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([python, "-I", "-c", WORKER], text=True, **pipes)

    def ask(self, *job):
        print(json.dumps(job, default=str), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def russian(text):
    letters = "абцдефгхийклмнопярстувшжыз"
    return text.translate(str.maketrans(string.ascii_letters, letters + letters.upper()))


def chinese(text):
    """Each word as one or two of 3,000 characters."""

    def spelled(word):
        number = zlib.crc32(word[0].strip().lower().encode())
        return "".join(chr(0x4E00 + part % 3000) for part in [number, number >> 16][: 1 + (len(word[0]) > 4)])

    return re.sub(r"[A-Za-z]+\s*", spelled, text).replace(", ", "，").replace(". ", "。")


def write_texts(folder, respell, source):
    """Texts to fit on and others to encode, in about the same number of bytes for each language."""
    if (folder / "encode.json").exists():
        return
    from docvecs.data.newsgroups import posts, without_metadata

    texts = source.read_text("utf-8").splitlines() if source else [without_metadata(post.text) for post in posts()]
    texts = iter(sorted(texts, key=lambda text: zlib.crc32(text.encode())))
    folder.mkdir(parents=True, exist_ok=True)
    for name, size in ("fit", FITTED), ("encode", ENCODED):
        part = []
        while size > 0 and (text := next(texts, None)) is not None:
            part.append(text if source else respell(text))
            size -= len(part[-1].encode())
        (folder / f"{name}.json").write_text(json.dumps(part))


def start_up(model, repeats):
    """Seconds to the first vector, its peak in MB, and seconds to import torch. The two take turns."""
    rounds = []
    for _ in range(repeats):
        started = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", FIRST_VECTOR, model, SHORT_TEXTS["other scripts"]])
        between = time.perf_counter()
        subprocess.check_call([sys.executable, "-c", "import torch"])
        rounds.append((between - started, int(peak) * 1024 / 1e6, time.perf_counter() - between))
    return map(statistics.median, zip(*rounds, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", help="the Python of an environment that has the earlier release")
    parser.add_argument("--russian", type=Path, help="a file with a text on each line")
    parser.add_argument("--chinese", type=Path, help="the same")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    earlier, ours = Release(options.earlier), Release(sys.executable)
    languages = {"English": (str, None), "Russian": (russian, options.russian), "Chinese": (chinese, options.chinese)}

    speeds, targets = {name: [name] for name in MODELS}, []
    for language, (respell, source) in languages.items():
        write_texts(folder := OUT / (source.name if source else language), respell, source)
        megabytes = len("".join(json.loads((folder / "encode.json").read_text())).encode()) / 1e6
        for name, settings in MODELS.items():
            models = {earlier: folder / name, ours: folder / ("our default" if name == "default" else name)}
            for release, model in models.items():
                release.ask("fit", model, folder / "fit.json", settings)
            rounds = [
                [release.ask("encode", model, folder / "encode.json", 1) for release, model in models.items()]
                for _ in range(options.repeats)
            ]
            before, now = map(statistics.median, zip(*rounds, strict=True))
            speeds[name].append(f"{megabytes / now:.0f} ({before / now:.2f})")
            bound = 1 if (name, language) == ("default", "English") else 0.7
            targets.append((f"{name}, {language}: times as fast", before / now, ">=", bound))
    print("MB a second, and times as fast as the earlier release\n")
    print(table(["encoder", *languages], speeds.values()))

    for name in *MODELS, "our default":
        for script, text in SHORT_TEXTS.items():
            seconds = ours.ask("encode", OUT / "English" / name, [text], 500)
            targets.append((f"{name}: one short text, {script} (ms)", seconds * 1e3, "<=", 0.3))
    first, peak, torch = start_up(OUT / "English" / "our default", options.repeats)
    print(f"\nThe first vector takes {first:.2f} s, and importing torch {torch:.2f} s.")
    judge([*targets, ("first vector / import torch", first / torch, "<=", 1 / 3), ("its peak (MB)", peak, "<=", 120)])


if __name__ == "__main__":
    main()
