"""The short table that ends a run."""

from docvecs.terminal.tabulation import table

SCORES = {
    "map": "MAP",
    "precision_at_10": "precision at 10",
    "accuracy": "accuracy",
    "five_shot": "five-shot",
    "v_measure": "V-measure",
    "ndcg_at_10": "nDCG@10",
    "recall_at_100": "recall@100",
    "halves": "halves",
    "davies_bouldin": "Davies-Bouldin",
    "dunn": "Dunn",
    "silhouette": "silhouette",
    "perplexity_per_document": "perplexity, per document",
    "perplexity_per_token": "perplexity, per token",
}
NO_SCORES = "No scores. They need an evaluation callback, and labels, queries or texts of 40 or more words."


def summary(metrics: dict[str, float]) -> str:
    splits = [split for split in ("val", "test") if any(f"{split}/{key}" in metrics for key in SCORES)]
    rows = [
        [title, *(number(metrics.get(f"{split}/{key}")) for split in splits)]
        for key, title in SCORES.items()
        if any(f"{split}/{key}" in metrics for split in splits)
    ]
    scores = table(["", *splits], rows, right=(1, 2)) if splits else NO_SCORES
    steps = [step for step in ("prepare", "fit", "validate", "encode", "evaluate") if f"time/{step}" in metrics]
    return "\n".join([scores, "Seconds: " + ", ".join(f"{step} {metrics[f'time/{step}']:.1f}" for step in steps)])


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:{'.4f' if abs(value) < 10 else '.1f' if abs(value) < 1e9 else '.1e'}}"
