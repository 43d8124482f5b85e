"""The speed of search: on SciFact beside bm25s with MiniLM, and on a synthetic corpus of RCV1's size.

python -m benchmarks.search_speed scifact ../shared/tasks
python -m benchmarks.search_speed scale 804414
python -m benchmarks.search_speed engines 40000     # needs: pip install tantivy
"""

import argparse
import os
import random
import shutil
import sqlite3
import time
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import docvecs
from benchmarks.runs import COMMAND, OUT, publish, remembered, run_process
from benchmarks.search import Judged, model_of
from benchmarks.synthetic import days
from benchmarks.targets import judge, table
from docvecs.disk.atomic import atomic

MINILM_SAMPLE = 320  # documents, from which its time for all is estimated
FITTED, ADDED = 20_000, 1_000


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def scifact(root):
    import bm25s
    import Stemmer
    from sentence_transformers import SentenceTransformer

    judged = Judged.read(Path(root, "search/scifact"))
    texts, queries = list(judged.documents.values()), list(judged.queries.values())
    vectorizer = docvecs.DocVectorizer()
    with TemporaryDirectory() as scratch:

        def build():
            vectorizer.fit(texts).save(f"{scratch}/model")
            docvecs.Index.create(f"{scratch}/index", docvecs.load(f"{scratch}/model")).add(texts, judged.documents)

        ours = [seconds(build)]
        index = docvecs.Index.open(f"{scratch}/index")
        ours.append(median(seconds(index.search, [query]) for query in queries))

    minilm, bm25 = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"), bm25s.BM25()
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    minilm.encode(texts[:8])
    encoding = seconds(minilm.encode, random.Random(0).sample(texts, MINILM_SAMPLE)) * len(texts) / MINILM_SAMPLE
    theirs = [encoding + seconds(lambda: bm25.index(bm25s.tokenize(texts, **options), show_progress=False))]
    vectors = np.random.default_rng(0).random((len(texts), 384), np.float32)  # any take as long

    def hybrid(query):
        scores = np.einsum("ij,j->i", vectors, minilm.encode(query))  # BLAS's threads would slow torch's down
        scores += bm25.get_scores(bm25s.tokenize(query, return_ids=False, **options)[0])
        return np.argpartition(-scores, 10)[:10]

    theirs.append(median(seconds(hybrid, query) for query in queries))
    figures = {"docvecs": ours, "bm25s with MiniLM": theirs}
    rows = [[name, f"{build:.1f} s", f"{query * 1000:.2f} ms"] for name, (build, query) in figures.items()]
    publish("search_scifact", table(["SciFact", "from texts to an index", "one query"], rows))
    judge([("building", theirs[0] / ours[0], ">=", 10), ("one query", theirs[1] / ours[1], ">=", 5)])


def synthetic(size):
    """A Parquet file of `size` documents, and 5,000 more of their kind, written once."""
    paths = [OUT / "search" / f"synthetic-{size}{part}.parquet" for part in ("", "-more")]
    if not paths[1].exists():
        paths[1].parent.mkdir(parents=True, exist_ok=True)
        frame = pl.concat(day.select(pl.col("id").cast(str), "text") for day in days(size + 5 * ADDED))
        for path, part in zip(paths, (frame[:size], frame[size:]), strict=True):
            with atomic(path) as draft:
                part.write_parquet(draft, compression="lz4", row_group_size=10_000)
    return paths


def queries_from(texts):
    """Runs of two to ten words, from documents that the index lacks."""
    rng = random.Random(0)
    return [" ".join(text.split()[: rng.randint(2, 10)]) for text in texts[:100]]


def scale(size):
    path, more = synthetic(int(size))
    new = pl.read_parquet(more)
    model_of("synthetic", pl.read_parquet(path, n_rows=FITTED)["text"])
    queries = queries_from(new["text"])
    folder = path.with_suffix(".index")
    command = *COMMAND, "index", OUT / "search/synthetic", path, "-o", folder
    building, memory = remembered(folder.name, lambda: run_process(*command))
    with TemporaryDirectory(dir=OUT) as scratch:
        in_full, rows = docvecs.Index.open(folder), []
        start = median(run_process(*COMMAND, "search", folder, query)[0] for query in queries[:5])
        for by in "both", "words", "meaning":
            index = docvecs.Index.open(folder)  # anew, so that it remembers nothing of these queries
            times = [1000 * seconds(index.search, query, by=by) for query in queries]
            exact = in_full.search(queries, by=by, exact=True)
            pairs = zip(index.search(queries, by=by), exact, strict=True)
            recall = fmean(len({hit.id for hit in a} & {hit.id for hit in b}) / len(b) for a, b in pairs if b)
            rows.append([by, median(times), np.percentile(times, 95), recall])
        gigabytes = sum(file.stat().st_size for file in index.files) / 1e9
        index = docvecs.Index.open(shutil.copytree(folder, f"{scratch}/copy"))
        os.sync()  # so that no add waits for the copy
        index.add(["to load the model"], ["first"])
        adds = [seconds(index.add, part["text"], part["id"]) for part in new.iter_slices(ADDED)]
        removing = [seconds(index.remove, random.Random(n).sample(range(int(size)), n)) for n in (1, 100)]
    publish(
        f"search_scale_{size}",
        table(
            [f"{int(size):,} documents", "figure"],
            [
                ["docvecs index", f"{building:.0f} s, {memory:.1f} GB of memory, {gigabytes:.1f} GB on disk"],
                ["docvecs search, start included", f"{start:.2f} s"],
                [f"adding {ADDED:,}, five times", ", ".join(f"{each:.2f} s" for each in adds)],
                ["removing one, and 100 from all over", ", ".join(f"{each:.2f} s" for each in removing)],
            ],
        ),
        table(
            ["by", "median", "95th percentile", "share of the exact top ten"],
            [[by, f"{middle:.1f} ms", f"{slow:.1f} ms", f"{recall:.1%}"] for by, middle, slow, recall in rows],
        ),
    )
    judge(
        [
            ("building, s", building, "<=", 300),
            ("building, GB", memory, "<=", 3),
            ("a query, ms", rows[0][1], "<=", 25),
            ("share of the exact top ten", rows[0][3], ">=", 0.95),
            ("the slowest add, s", max(adds), "<=", 1),
            ("docvecs search, s", start, "<=", 0.7),
        ]
    )


def engines(size):
    """Why the postings are plain rows of SQLite: how two full-text engines do on the words alone."""
    import tantivy

    texts = [text for day in days(int(size) + 100) for text in day["text"]]
    texts, queries = [*texts[100:], "secret"], queries_from(texts)
    fts = sqlite3.connect(":memory:")
    fts.execute("CREATE VIRTUAL TABLE texts USING fts5(text, content='')")
    fts.executemany("INSERT INTO texts VALUES (?)", zip(texts))
    statement = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 10"
    slow = median(seconds(fts.execute, statement, [query.replace(" ", " OR ")]) for query in queries)
    print(f"FTS5: {1000 * slow:.1f} ms a query")

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text")
    writer = (index := tantivy.Index(schema.build())).writer()
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.delete_documents_by_term("text", "secret")
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    quick = median(seconds(index.searcher().search, index.parse_query(query), 10, False) for query in queries)
    left = index.searcher().doc_freq("text", "secret")
    print(f"tantivy: {1000 * quick:.1f} ms a query; a removed document's own word is still counted in {left}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=(parts := {part.__name__: part for part in (scifact, scale, engines)}))
    parser.add_argument("argument", help="the folder that has search/, or a number of documents")
    options = parser.parse_args()
    parts[options.part](options.argument)
