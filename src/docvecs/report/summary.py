"""The short table that ends a run."""

SCORES = {
    "map": "MAP",
    "precision_at_10": "precision at 10",
    "accuracy": "accuracy",
    "halves": "halves",
    "davies_bouldin": "Davies-Bouldin",
    "dunn": "Dunn",
    "silhouette": "silhouette",
    "perplexity_per_document": "perplexity, per document",
    "perplexity_per_token": "perplexity, per token",
}


def summary(metrics: dict[str, float]) -> str:
    splits = [split for split in ("val", "test") if any(f"{split}/{key}" in metrics for key in SCORES)]
    lines = [f"{'':26}" + "".join(f"{split:>10}" for split in splits)] if splits else []
    for key, title in SCORES.items():
        values = [metrics.get(f"{split}/{key}") for split in splits]
        if any(value is not None for value in values):
            lines.append(f"{title:26}" + "".join(f"{_number(value):>10}" for value in values))
    steps = [step for step in ("prepare", "fit", "encode", "evaluate") if f"time/{step}" in metrics]
    return "\n".join(
        [*lines, "Seconds: " + ", ".join(f"{step} {metrics[f'time/{step}']:.1f}" for step in steps)]
    )


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.4f}" if abs(value) < 10 else f"{value:.1f}"
