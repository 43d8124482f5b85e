"""Figure 2 and Tables 1 to 3 of the SAVAE paper, a control for its context, and its claim of robustness.

It goes on where it stopped.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure

from benchmarks.coherence import coherence, neighbours
from benchmarks.corpora import load_task
from benchmarks.runs import OUT, mean, only, publish, runs, spread
from benchmarks.savae_pilot import ONE_RATE
from benchmarks.targets import judge, table
from docvecs import load
from docvecs.report.published import SAVAE_TABLE_1, SAVAE_TABLE_3

WORDS = ["weapons", "medical", "define"]
VAES = ["nvdm", "savae"]
CONTEXTS = [0, 1, 2, 5, 10]
RECIPE, CLEAN = "with metadata", "without metadata"
_20NG = "experiment=savae_paper/20ng"
_SCORES = only("retrieval", "clusters", "perplexity")
CORPORA = {
    RECIPE: [_20NG, *_SCORES],
    CLEAN: [_20NG, "data.metadata=false", *_SCORES],
    "shuffled": [_20NG, "data.metadata=false", "data.shuffle_words=true", *only("retrieval", "clusters")],
    "boilerplate": [_20NG, "data.metadata=false", "data.boilerplate=8", *only("retrieval", "clusters")],
    "reuters": ["experiment=savae_paper/reuters", *only("retrieval")],
    "rcv1": ["experiment=savae_paper/rcv1", *only("retrieval")],
    "imdb": ["experiment=savae_paper/imdb", *only("probe")],
}
_TF_IDF = "hidden=[256] tf_idf=true dropout=0.1 length_power=0.5 weight_decay=0.1 lr=0.015 decoder_lr_factor=1"
_TF_IDF += " batch_size=256 epochs=8"
MODELS = {name: [f"model={name}"] for name in SAVAE_TABLE_1}
_SCHEDULES = {"50 epochs": ["model.epochs=50"], "one rate": ONE_RATE}
SCHEDULES = {f"{vae}, {name}": [f"model={vae}", *each] for name, each in _SCHEDULES.items() for vae in VAES}
VARIANTS = SCHEDULES | {
    "pv_dbow, all inferred": ["model=pv_dbow", "model.keep_vectors=false", "model.prior=15.0"],
    **{f"{vae}, tf-idf": [f"model={vae}", *(f"model.{each}" for each in _TF_IDF.split())] for vae in VAES},
    **{f"context {words}": ["model=savae", f"model.context={words}"] for words in CONTEXTS},
}
ROWS = [*MODELS, "pv_dbow, all inferred"]
CLUSTERS = {"davies_bouldin": ".2f", "dunn": ".3f", "silhouette": ".3f"}
CLUSTER_TITLES = ["Davies-Bouldin ↓", "Dunn ↑", "silhouette ↑"]
IMDB_TARGETS = {"docnade": 80.8, "nvdm": 88.5, "pv_dbow": 89.5, "savae": 88.5}


def fitted(corpus, model, seed=0):
    folder = f"savae_paper/{corpus}/{model}/{seed}".replace(",", "").replace(" ", "_")
    return runs(folder, *CORPORA[corpus], *(MODELS | VARIANTS)[model], f"seed={seed}")


def seeds(corpus, model):
    """Three for the paper's models in the recipe's form, and else one."""
    number = 3 if corpus == RECIPE and model in MODELS else 1
    return [outcome for seed in range(number) for outcome in fitted(corpus, model, seed)]


def figure_2(news):
    figure, rows = Figure(figsize=(11, 3.4), layout="constrained"), []
    for axes, corpus in zip(figure.subplots(1, 3), [RECIPE, CLEAN, news], strict=True):
        for name in ROWS:
            outcomes = seeds(corpus, name)
            curves = [outcome.folder.read_table("test/curve") for outcome in outcomes]
            axes.plot(curves[0]["recall"], np.mean([curve["precision"] for curve in curves], 0), label=name)
            scores = [spread(outcomes, f"test/{key}") for key in ("map", "precision_at_10")]
            kinds = [spread(outcomes, f"test/perplexity_per_{each}", ".0f") for each in ("document", "token")]
            rows.append([corpus, name, *scores, *kinds, f"{mean(outcomes, 'time/fit_cpu'):.0f}"])
        axes.set(title=corpus if corpus == news else f"20 Newsgroups {corpus}", xscale="log", xlabel="recall")
    figure.axes[0].set(ylabel="precision")
    figure.axes[0].legend()
    figure.savefig(OUT / "savae_figure_2.png", dpi=100)
    return table(["corpus", "model", "MAP", "P@10", "perplexity per document", "per token", "fit, s"], rows)


def table_1(_):
    rows = []
    for name, (davies_bouldin, its_spread, dunn, silhouette, _) in SAVAE_TABLE_1.items():
        printed = f"{davies_bouldin:.2f} [{its_spread:.1f}]", f"{dunn:.3f}", f"{silhouette:.3f}"
        rows.append(["the paper", name, *printed, ""])
    for corpus in RECIPE, CLEAN:
        for name in ROWS:
            outcomes = seeds(corpus, name)
            test, train = (
                [spread(outcomes, f"{split}/{key}", form) for key, form in CLUSTERS.items()]
                for split in ("test", "train")
            )
            test[0] += f" [{mean(outcomes, 'test/davies_bouldin_std'):.1f}]"
            rows.append([corpus, name, *test, " / ".join(cell.split()[0] for cell in train)])
    return table(["corpus", "model", *CLUSTER_TITLES, "the training split's"], rows)


def table_2(_):
    rows = []
    for corpus in RECIPE, CLEAN:
        posts = load_task("20ng", f"data.metadata={corpus == RECIPE}").corpus
        bags = posts.documents.take(posts.test_rows).counts
        for name in "nvdm", "pv_dbow", "savae":
            model = load(fitted(corpus, name)[0].folder.path)
            words = list(model.words)
            for kind, vectors in model.word_tables.items():
                found = neighbours(vectors, 5)
                shown = [", ".join(words[row] for row in found[words.index(word)]) for word in WORDS]
                rows.append([corpus, f"{name}, {kind}", f"{coherence(found, bags):.2f}", *shown])
    return table(["corpus", "vectors", "NPMI", *WORDS], rows)


def controls(title, models):
    """Seed 0 of each, in the recipe's form."""
    forms = {"perplexity_per_document": ".0f", "map": ".3f", "precision_at_10": ".3f"} | CLUSTERS
    fits = {name: fitted(RECIPE, model) for name, model in models.items()}
    rows = [
        [name, *(spread(outcomes, f"test/{key}", form) for key, form in forms.items())]
        for name, outcomes in fits.items()
    ]
    return table([title, "perplexity", "MAP", "P@10", *CLUSTER_TITLES], rows)


def context(_):
    models = {str(words): "savae" if words == 5 else f"context {words}" for words in CONTEXTS}
    return controls("words of context", {"nvdm": "nvdm"} | models)


def schedule(_):
    return controls("model", {name: name for name in [*VAES, *SCHEDULES]})


def noise(_):
    def cell(outcomes):
        return f"{mean(outcomes, 'test/map'):.3f} / {mean(outcomes, 'test/davies_bouldin'):.1f}"

    corpora = [CLEAN, "boilerplate", "shuffled", RECIPE]
    rows = [[name, *(cell(fitted(corpus, name)) for corpus in corpora)] for name in MODELS]
    return table(["MAP / Davies-Bouldin", *corpora], rows)


def table_3(_):
    rows = []
    for name in [*MODELS, "nvdm, tf-idf", "savae, tf-idf"]:
        outcomes = fitted("imdb", name)
        seconds = f"{mean(outcomes, 'time/fit_cpu'):.0f}"
        rows.append([name, spread(outcomes, "test/accuracy", ".2f", 100), SAVAE_TABLE_3.get(name, ""), seconds])
    return table(["model", "accuracy", "paper", "fit, s"], rows)


def targets(parts):
    if "table_1" in parts:
        savae, nvdm = (seeds(RECIPE, name) for name in ("savae", "nvdm"))
        yield "SAVAE's Davies-Bouldin", mean(savae, "test/davies_bouldin"), "<=", 3.6
        for key in "map", *CLUSTERS:
            relation = "<=" if key == "davies_bouldin" else ">="
            yield f"{key}, against NVDM's", mean(savae, f"test/{key}"), relation, mean(nvdm, f"test/{key}")
    if "table_3" in parts:
        for name, bound in IMDB_TARGETS.items():
            yield f"IMDB, {name}", 100 * mean(fitted("imdb", name), "test/accuracy"), ">=", bound


def main():
    parts = {part.__name__: part for part in (figure_2, table_1, table_2, context, schedule, noise, table_3)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--news", choices=["reuters", "rcv1"], default="reuters", help="Figure 2's last corpus")
    options = parser.parse_args()
    publish("savae_paper", *(f"## {name}\n\n{parts[name](options.news)}" for name in options.only))
    judge(list(targets(options.only)))


if __name__ == "__main__":
    main()
