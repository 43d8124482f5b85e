"""Figure 2 and Tables 1 to 3 of the SAVAE paper, and its claim of robustness. It goes on where it stopped."""

import argparse

import numpy as np
from matplotlib.figure import Figure

from benchmarks.runs import OUT, mean, publish, runs, spread
from benchmarks.targets import judge, table
from docvecs.report.published import SAVAE_TABLE_1, SAVAE_TABLE_3

MODELS = list(SAVAE_TABLE_1)
WORDS = ["weapons", "medical", "define"]
IMDB_TARGETS = {"docnade": 80.8, "nvdm": 88.5, "pv_dbow": 89.5, "savae": 88.5}


def paper_runs(corpus, *options, folder=None):
    shared = [f"experiment=savae_paper/{corpus}", *options]
    return {name: runs(f"savae_paper/{folder or corpus}", *shared, f"model={name}") for name in MODELS}


def newsgroups():
    return paper_runs("20ng", "seed=0,1")


def figure_2(news):
    corpora = {"20 Newsgroups": newsgroups(), news: paper_runs(news, "callbacks.perplexity=null")}
    figure, rows = Figure(figsize=(9, 3.6), layout="constrained"), []
    for axes, (corpus, models) in zip(figure.subplots(1, 2), corpora.items(), strict=True):
        for name, outcomes in models.items():
            curves = [outcome.folder.read_table("test/curve") for outcome in outcomes]
            axes.plot(curves[0]["recall"], np.mean([curve["precision"] for curve in curves], 0), label=name)
            scores = [spread(outcomes, f"test/{key}") for key in ("map", "precision_at_10")]
            kinds = [spread(outcomes, f"test/perplexity_per_{each}", ".0f") for each in ("document", "token")]
            rows.append([corpus, name, *scores, *kinds, f"{mean(outcomes, 'time/fit'):.0f}"])
        axes.set(title=corpus, xscale="log", xlabel="recall", ylabel="precision")
        axes.legend()
    figure.savefig(OUT / "savae_figure_2.png", dpi=110)
    return table(["corpus", "model", "MAP", "P@10", "perplexity per document", "per token", "fit, s"], rows)


def table_1(_):
    rows = []
    for name, outcomes in newsgroups().items():
        for split in "test", "train":
            cells = [
                spread(outcomes, f"{split}/{key}", form)
                + (f" [{mean(outcomes, f'{split}/{key}_std'):{form}}]" if key != "dunn" else "")
                for key, form in [("davies_bouldin", ".1f"), ("dunn", ".3f"), ("silhouette", ".3f")]
            ]
            rows.append([name, split, *cells])
        rows.append([name, "paper", *"{:.1f} [{:.1f}]|{:.3f}|{:.3f} [{:.3f}]".format(*SAVAE_TABLE_1[name]).split("|")])
    return table(["model", "split", "Davies-Bouldin ↓", "Dunn ↑", "silhouette ↑"], rows)


def table_2(_):
    rows = []
    for name, (first, *_) in newsgroups().items():
        for (kind,), found in first.folder.read_table("nearest_words").group_by("table", maintain_order=True):
            neighbours = dict(found.select("word", "neighbours").rows())
            rows.append([f"{name}, {kind}", *(neighbours[word] for word in WORDS)])
    return table(["vectors", *WORDS], rows)


def robustness(_):
    versions = {"clean": {name: outcomes[:1] for name, outcomes in newsgroups().items()}}
    for option in "metadata", "shuffle_words":
        versions[option] = paper_runs("20ng", f"data.{option}=true", "callbacks.perplexity=null", folder=option)
    rows = [
        [name]
        + [
            f"{mean(each[name], 'test/map'):.3f} / {mean(each[name], 'test/davies_bouldin'):.1f}"
            for each in versions.values()
        ]
        for name in MODELS
    ]
    return table(["MAP / Davies-Bouldin", *versions], rows)


def imdb():
    return paper_runs("imdb", *(f"callbacks.{name}=null" for name in ("retrieval", "clusters", "halves", "perplexity")))


def table_3(_):
    rows = [
        [name, spread(outcomes, "test/accuracy", ".2f", 100), SAVAE_TABLE_3[name], f"{mean(outcomes, 'time/fit'):.0f}"]
        for name, outcomes in imdb().items()
    ]
    return table(["model", "accuracy", "paper", "fit, s"], rows)


def main():
    parts = {part.__name__: part for part in (figure_2, table_1, table_2, robustness, table_3)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--news", choices=["reuters", "rcv1"], default="reuters", help="Figure 2's second corpus")
    options = parser.parse_args()
    publish("savae_paper", *(f"## {name}\n\n{parts[name](options.news)}" for name in options.only))
    if "table_3" in options.only:
        judge([(f"IMDB, {n}", 100 * mean(each, "test/accuracy"), ">=", IMDB_TARGETS[n]) for n, each in imdb().items()])


if __name__ == "__main__":
    main()
