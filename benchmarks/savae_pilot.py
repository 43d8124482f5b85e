"""Fixes the length and the rates of the SAVAE paper's recipe, by the perplexity of held-out training documents."""

import argparse

from matplotlib.figure import Figure

from benchmarks.runs import OUT, only, publish, runs
from benchmarks.targets import table

MODELS = ["savae", "nvdm"]
ONE_RATE = ["model.lr=0.001", "model.decoder_lr_factor=1"]
TRIALS = {
    "one rate": (25, ONE_RATE),
    **{f"factor {factor}": (25, [f"model.decoder_lr_factor={factor:.1f}"]) for factor in (10, 100)},
    **{f"{epochs} epochs": (epochs, []) for epochs in (25, 50, 100, 300)},
}
SHARED = [
    "experiment=savae_paper/20ng",
    "data.metadata=true",
    "data.hold_out=true",
    "test=false",
    *only("perplexity", "clusters"),
]
SCORE = "val/perplexity_per_document"


def trial(model, name):
    epochs, options = TRIALS[name]
    length = f"model.epochs={epochs}", f"validate_every={epochs / 10}"
    return runs(f"savae_pilot/{model}/{name}", *SHARED, f"model={model}", *length, *options)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    options = parser.parse_args()
    figure, rows = Figure(figsize=(9, 3.4), layout="constrained"), []
    for axes, model in zip(figure.subplots(1, len(options.models), squeeze=False)[0], options.models, strict=True):
        outcomes = {name: trial(model, name) for name in options.trials}
        for name, outcome in outcomes.items():
            curve = outcome.folder.read_table("validation")
            axes.plot(curve["epoch"], curve[SCORE], marker=".", label=name)
        axes.set(title=model, xlabel="epoch", ylabel="held-out perplexity per document")
        axes.legend()
        for title, key, form in ("perplexity", SCORE, ".1f"), ("Davies-Bouldin", "val/davies_bouldin", ".2f"):
            rows.append([f"{model}, {title}", *(f"{outcome.metrics[key]:{form}}" for outcome in outcomes.values())])
    figure.savefig(OUT / "savae_pilot.png", dpi=110)
    publish("savae_pilot", table(["held out", *options.trials], rows))


if __name__ == "__main__":
    main()
