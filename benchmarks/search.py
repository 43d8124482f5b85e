"""The quality of search, beside BM25 and MiniLM: on judged queries, with typos, for codes and for subject lines.

python -m benchmarks.search ../shared/tasks
"""

import argparse
import json
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import ir_measures
import numpy as np

import docvecs
from benchmarks.runs import OUT, publish
from benchmarks.targets import judge, table
from benchmarks.task_peers import minilm, terms
from benchmarks.tasks import ENGLISH, OTHERS
from docvecs.data.newsgroups import posts, subject, without_metadata

RELEASE_0_2 = {"xquad-de": 0.881, "xquad-zh": 0.922, "xquad-ar": 0.845, "xquad-tr": 0.861}  # by its default model
SUBJECTS_BY_BM25 = 0.303  # from benchmarks.subjects
WAYS = {"both": "docvecs", "words": "by words", "meaning": "by meaning"}


@dataclass
class Judged:
    """A collection in BEIR's layout, with its test queries."""

    documents: dict
    queries: dict
    grades: dict

    @classmethod
    def read(cls, folder):
        def texts(name):
            records = map(json.loads, (folder / name).read_bytes().splitlines())
            return {each["_id"]: f"{each.get('title', '')} {each['text']}".strip() for each in records}

        grades = {}
        for line in (folder / "qrels/test.tsv").read_text().splitlines()[1:]:
            query, document, grade = line.split("\t")
            grades.setdefault(query, {})[document] = max(int(grade), 0)
        queries = {id: text for id, text in texts("queries.jsonl").items() if id in grades}
        return cls(texts("corpus.jsonl"), queries, grades)

    def ndcg(self, rankings):
        """For each query, from the ids that it found."""
        pairs = zip(self.queries, rankings, strict=True)
        run = {query: {id: -float(rank) for rank, id in enumerate(ids)} for query, ids in pairs}
        found = {each.query_id: each.value for each in ir_measures.iter_calc([ir_measures.nDCG @ 10], self.grades, run)}
        return np.array([found.get(query, 0) for query in self.queries])


def model_of(name, texts):
    """The default model, fitted once."""
    if not (folder := OUT / "search" / name).exists():
        docvecs.DocVectorizer().fit(texts).save(folder)
    return docvecs.load(folder)


def searcher(model, documents, scratch):
    index = docvecs.Index.create(Path(scratch, "index"), model)
    index.add(documents.values(), documents)
    return lambda queries, k=10, by="both": [[hit.id for hit in hits] for hits in index.search(queries, k, by=by)]


def bm25_searcher(documents, language="en"):
    import bm25s

    index, ids = bm25s.BM25(), np.array(list(documents))
    index.index(terms(list(documents.values()), language), show_progress=False)

    def search(queries, k=10):
        rows, scores = index.retrieve(terms(queries, language), k=k, show_progress=False)
        return [ids[own[good]].tolist() for own, good in zip(rows, scores > 0, strict=True)]

    return search


def with_typo(query, rng):
    """One letter of its longest word is dropped, added, changed or swapped, anywhere in it."""
    word = max(re.findall(r"[^\W\d_]+", query), key=len)
    at, letter = rng.randrange(max(len(word) - 1, 1)), rng.choice(string.ascii_lowercase)
    start, rest = word[:at], word[at:]
    slip = rng.choice([rest[1:], letter + rest, letter + rest[1:], rest[1::-1] + rest[2:]])
    return query.replace(word, start + slip, 1)


def on_collection(root, name):
    """Each method's nDCG@10 for each query."""
    judged, is_english = Judged.read(root / "search" / name), name in ENGLISH["search"]
    texts, queries = list(judged.documents.values()), list(judged.queries.values())
    bm25 = bm25_searcher(judged.documents, "en" if is_english else name[-2:])
    with TemporaryDirectory() as scratch:
        search = searcher(model_of(name, texts), judged.documents, scratch)
        found = {title: search(queries, by=by) for by, title in WAYS.items()} | {"BM25": bm25(queries)}
        if is_english:
            documents, asked = minilm(texts, queries, "en", OUT / "tasks")
            found["MiniLM"] = np.array(list(judged.documents))[np.argsort(-asked @ documents.T)[:, :10]].tolist()
            rng = random.Random(0)
            typed = [with_typo(query, rng) for query in queries]
            found |= {"docvecs, a typo": search(typed), "BM25, a typo": bm25(typed)}
    return {method: judged.ndcg(rankings) for method, rankings in found.items()}


def on_newsgroups():
    """Among the test posts, with a model of the training posts, which has seen no subject line and no code."""
    train, test = ([post.text for post in posts() if post.split == split] for split in ("train", "test"))
    bodies = dict(enumerate(map(without_metadata, test)))
    subjects = [re.sub(r"(?i)^(re:\s*)+", "", subject(post)) for post in test]
    model, rng = model_of("20ng", list(map(without_metadata, train))), random.Random(0)
    shapes = ["ERR-{:05}", "E{:05}X", "0x8007{:04x}", "INC00{:05}"]
    numbers = zip(rng.sample(list(bodies), 200), rng.sample(range(2**16), 200), strict=True)
    codes = {post: rng.choice(shapes).format(number) for post, number in numbers}
    with_codes = bodies | {post: f"{bodies[post]} {code}" for post, code in codes.items()}

    def reciprocal_rank(rankings):  # a post that is not among the first hundred counts as 0
        return fmean(1 / (ids.index(post) + 1) if post in ids else 0 for post, ids in enumerate(rankings))

    def firsts(rankings):
        return sum(ids[:1] == [post] for post, ids in zip(codes, rankings, strict=True))

    figures = {}
    for method in "docvecs", "BM25":
        with TemporaryDirectory() as one, TemporaryDirectory() as other:
            plain, coded = (
                searcher(model, documents, scratch) if method == "docvecs" else bm25_searcher(documents)
                for documents, scratch in [(bodies, one), (with_codes, other)]
            )
            in_sentences = [f"my computer shows {code} when it starts" for code in codes.values()]
            figures[method] = (
                reciprocal_rank(plain(subjects, 100)),
                firsts(coded(list(codes.values()))),
                firsts(coded(in_sentences)),
            )
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="the folder that has search/")
    root, english = parser.parse_args().root, ENGLISH["search"]
    each = {name: on_collection(root, name) for name in english + OTHERS["search"]}
    methods = list(each[english[0]])

    def mean(method, names=english, part=slice(None)):
        return fmean(each[name][method][part].mean() for name in names)

    def row(title, names):
        """The whole, and the half of the queries that no setting was chosen on."""
        both = (
            f"{mean(method, names):.3f} ({mean(method, names, slice(1, None, 2)):.3f})"
            if method in each[names[0]]
            else ""
            for method in methods
        )
        return [title, *both]

    rows = [
        *(row(name, [name]) for name in english),
        row("mean", english),
        *(row(name, [name]) for name in RELEASE_0_2),
    ]
    posts_found = on_newsgroups()
    publish(
        "search",
        table(["nDCG@10 (on the half not tuned on)", *methods], rows),
        table(
            ["20 Newsgroups", "reciprocal rank of a subject's post", "of 200 codes, first", "the same in a sentence"],
            [[method, f"{rank:.3f}", *codes] for method, (rank, *codes) in posts_found.items()],
        ),
    )
    falls = {method: mean(method) - mean(f"{method}, a typo") for method in ("docvecs", "BM25")}
    bounds = {name: max(mean(peer, [name]) for peer in ("BM25", "MiniLM")) for name in english}
    bounds |= {name: max(before, mean("BM25", [name])) for name, before in RELEASE_0_2.items()}
    bounds["xquad-zh"] = RELEASE_0_2["xquad-zh"]  # Chinese has no stemmer; the table's BM25 is on pairs of characters
    judge(
        [
            ("mean in English", mean("docvecs"), ">=", 0.5),
            *((name, mean("docvecs", [name]), ">=", bound) for name, bound in bounds.items()),
            ("subject lines", posts_found["docvecs"][0], ">=", SUBJECTS_BY_BM25),
            ("codes", posts_found["docvecs"][1], ">=", 198),
            ("a typo's cost, as a share of BM25's", falls["docvecs"] / falls["BM25"], "<=", 0.5),
        ]
    )


if __name__ == "__main__":
    main()
