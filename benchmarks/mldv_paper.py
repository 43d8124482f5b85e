"""Tables 1 and 2 of the MLDV paper. Name some corpora to run only those. It goes on where it stopped."""

import sys

from benchmarks.corpora import load_task
from benchmarks.peers import GensimSkipgram, measure
from benchmarks.runs import SEEDS, mean, publish, remembered, runs, spread
from benchmarks.targets import judge, table
from docvecs.report.published import MLDV_COLUMNS, MLDV_TABLE_1, MLDV_TABLE_2

ROWS = {name: [f"model={name}"] for name in MLDV_TABLE_2} | {
    "mldv": ["model=mldv", SEEDS],
    "mldv+skipgram": ["model=mldv", "model.init=skipgram", SEEDS],
}


def table_1(corpora):
    rows = []
    for name in corpora:
        corpus = load_task(name).corpus
        ours = map(len, (corpus.label_names, corpus.vocabulary, corpus.train_rows, corpus.test_rows))
        rows.append([name, *(f"{n:,} ({paper:,})" for n, paper in zip(ours, MLDV_TABLE_1[name], strict=True))])
    return table(["corpus", "classes", "words", "training", "test"], rows)


def hierarchical_softmax():
    """The paper's own skip-gram, to set beside the table's, which uses negative sampling."""
    task, settings = load_task("webkb"), {"hs": 1, "negative": 0, "epochs": 50, "window": 10}
    scores = remembered("webkb hs", lambda: measure(GensimSkipgram(task.corpus, **settings), task, probe=True))
    return f"gensim's skip-gram with hierarchical softmax, on webkb 50: {100 * scores['accuracy']:.1f}"


def main():
    corpora = sys.argv[1:] or list(MLDV_TABLE_1)
    columns = [column for column in MLDV_COLUMNS if column[0] in corpora]
    rows, targets, one_seed = [], [], 0
    for name, options in ROWS.items():
        cells, seconds = [], 0
        for corpus, dim in columns:
            outcomes = runs(
                f"mldv_paper/{corpus}-{dim}", f"experiment=mldv_paper/{corpus}", f"model.dim={dim}", *options
            )
            paper = MLDV_TABLE_2[name][MLDV_COLUMNS.index((corpus, dim))]
            cells.append(f"{spread(outcomes, 'test/accuracy', '.1f', 100)} ({paper})")
            seconds += sum(mean(outcomes, f"time/{step}") for step in ("prepare", "fit", "encode", "evaluate"))
            if name.startswith("mldv"):
                bound = paper - (2 if corpus == "20ng_stemmed" else 1)
                targets.append((f"{name}, {corpus}, {dim}", 100 * mean(outcomes, "test/accuracy"), ">=", bound))
        rows.append([name, *cells, f"{seconds:.0f}"])
        one_seed += seconds
    header = ["model", *(f"{corpus} {dim}" for corpus, dim in columns), "seconds a seed"]
    publish("mldv_paper", table_1(corpora), table(header, rows), hierarchical_softmax())
    judge([*targets, ("one seed of the table, minutes", one_seed / 60, "<=", 60)])


if __name__ == "__main__":
    main()
