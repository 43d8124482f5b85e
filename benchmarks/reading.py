"""How fast files are read beside release 0.2.0, and whether mail scores as the same texts in a CSV do.

The texts are posts of 20 Newsgroups.
"""

import argparse
import csv
import html
import random
import re
import subprocess
import sys
from email.message import EmailMessage
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.runs import publish
from benchmarks.targets import judge, table
from docvecs.config.composing import compose, plain
from docvecs.data.newsgroups import posts, subject, without_metadata
from docvecs.training.train import train

ROWS, MAILS = 50_000, 1_200
_TIMER = """
import sys, time
from pathlib import Path
from docvecs.files.reading import open_documents
def seconds():
    started = time.perf_counter()
    assert sum(map(len, open_documents(Path(sys.argv[1])).frames())) == int(sys.argv[2])
    return time.perf_counter() - started
times = []
while sum(times) < 2:
    times.append(seconds())
print(sorted(times)[len(times) // 2])
"""


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text", "label"), *rows])


def write_folder(folder, files):
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def speed(folder, earlier):
    # 0.2.0 refuses a folder if one file has many control characters.
    texts = [(re.sub(r"[\x00-\x08\x0e-\x1f]", "", without_metadata(post.text)), post.labels[0]) for post in posts()]
    rows = [(number, *row) for number, row in enumerate(islice(cycle(texts), ROWS))]
    write_table(folder / "posts.csv", rows)
    write_table(folder / "30 words.csv", [(key, " ".join(text.split()[:30]), label) for key, text, label in rows])
    write_folder(folder / "text files", ((f"{label}/{key}.txt", text.encode()) for key, text, label in rows))
    times = {
        name: [
            float(subprocess.check_output([python, "-c", _TIMER, name, str(ROWS)], cwd=folder))
            for python in (earlier, sys.executable)
        ]
        for name in ("posts.csv", "30 words.csv", "text files")
    }
    lines = [[name, f"{before:.2f} s", f"{now:.2f} s", f"{before / now:.1f}"] for name, (before, now) in times.items()]
    publish("reading_speed", table([f"{ROWS:,} documents", "0.2.0", "now", "times as fast"], lines))
    return [(f"{name}: times as fast", before / now, ">=", 2) for name, (before, now) in times.items()]


def as_mail(number, title, body):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "someone@example.org", title
    if number % 4 == 3:
        mail.set_content("".join(f"<p>{html.escape(line)}</p>" for line in body.split("\n")), subtype="html")
    else:
        mail.set_content(body, cte=["8bit", "quoted-printable", "base64"][number % 4])
    if number % 5 == 0:
        mail.add_attachment(random.Random(number).randbytes(3000), "application", "pdf", filename="scan.pdf")
    return bytes(mail)


def mail_scores(folder):
    chosen = random.Random(0).sample(posts(), MAILS)
    rows = sorted(
        (post.labels[0], f"{number:04}.eml", " ".join(subject(post.text).split()), without_metadata(post.text))
        for number, post in enumerate(chosen)
    )
    write_table(folder / "mail.csv", [(name, f"{title}\n{body}", label) for label, name, title, body in rows])
    write_folder(folder / "mail", ((f"{row[0]}/{row[1]}", as_mail(n, *row[2:])) for n, row in enumerate(rows)))
    scores = {}
    for name in ("mail.csv", "mail"):
        config = plain(compose(["data=files", "model=lsi", "logger=none"]))
        config["data"]["path"] = str(folder / name)
        scores[name] = train(config | {"out": str(folder / f"run of {name}")})[1]["val/map"]
    publish("reading_mail", table(["input", "val/map"], [[name, f"{score:.4f}"] for name, score in scores.items()]))
    return [("MAP of mail, distance from the CSV's", abs(scores["mail"] - scores["mail.csv"]), "<=", 0.01)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "mail"])
    parser.add_argument("--earlier", type=lambda path: Path(path).absolute(), help="a Python that has docvecs 0.2.0")
    options = parser.parse_args()
    if options.part == "speed" and not options.earlier:
        parser.error("speed needs --earlier")
    with TemporaryDirectory() as folder:
        judge(speed(Path(folder), options.earlier) if options.part == "speed" else mail_scores(Path(folder)))


if __name__ == "__main__":
    main()
