"""The figures that the two papers print, to show beside ours. Scores are fractions."""

from typing import Any

# Zhang and Wang, Table 1: classes, words, training and test documents. 20ng_stemmed approximates its 20 Newsgroups.
MLDV_TABLE_1 = {
    "r8": (8, 14_477, 5_449, 2_165),
    "20ng_stemmed": (20, 7_298, 11_218, 7_459),
    "webkb": (4, 7_235, 2_752, 1_370),
    "sst": (5, 17_969, 9_645, 2_206),
}
# Their Table 2: accuracy in percent.
MLDV_COLUMNS = [
    *((corpus, dim) for corpus in ("r8", "20ng_stemmed", "webkb") for dim in (50, 200)),
    ("sst", 100),
    ("sst", 400),
]
MLDV_TABLE_2 = {
    "lsi": [96.4, 97.2, 75.3, 78.1, 87.1, 90.3, 36.1, 39.5],
    "lda": [94.1, 94.5, 67.8, 73.2, 82.0, 86.5, 30.3, 29.8],
    "docnade": [95.3, 96.4, 72.6, 76.2, 84.4, 86.9, 22.6, 22.6],
    "skipgram": [96.3, 96.5, 75.4, 78.1, 86.4, 86.8, 37.1, 38.7],
    "pv_dbow": [96.1, 95.3, 75.2, 76.2, 89.6, 90.0, 34.0, 36.8],
    "mldv": [96.5, 96.8, 75.7, 78.1, 89.4, 90.2, 37.4, 38.3],
    "mldv+skipgram": [96.0, 96.7, 76.5, 79.2, 89.3, 90.7, 37.6, 39.9],
}

# Holmer and Marfurt, Table 1: 20 Newsgroups with 2,000 words, 50 dimensions. Their doc2vec is PV-DBOW.
CLUSTER_METRICS = ["davies_bouldin", "davies_bouldin_std", "dunn", "silhouette", "silhouette_std"]
SAVAE_TABLE_1 = {
    "docnade": [124.0651, 62.0585, 0.0076, -0.0117, 0.0566],
    "nvdm": [5.2976, 2.1503, 0.1905, 0.0745, 0.0715],
    "pv_dbow": [6.5670, 3.0634, 0.1405, 0.0970, 0.0770],
    "savae": [3.2995, 1.3666, 0.2875, 0.0911, 0.0810],
}
# Their Table 3: accuracy in percent on IMDB with 10,000 words, 100 dimensions.
SAVAE_TABLE_3 = {"docnade": 80.79, "nvdm": 88.96, "pv_dbow": 89.89, "savae": 89.05}


def published(config: dict[str, Any]) -> dict[str, float]:
    """The papers' figures for a run's model, corpus and dimension, under the keys of metrics.json."""
    model, data = config["model"], config["data"]
    name, corpus, dim = model["name"], data["name"], model.get("dim")
    row = f"{name}+skipgram" if model.get("init") == "skipgram" else name
    if row in MLDV_TABLE_2 and (corpus, dim) in MLDV_COLUMNS:
        return {"test/accuracy": MLDV_TABLE_2[row][MLDV_COLUMNS.index((corpus, dim))] / 100}
    if name in SAVAE_TABLE_3 and (corpus, dim, data["max_words"]) == ("imdb", 100, 10_000):
        return {"test/accuracy": SAVAE_TABLE_3[name] / 100}
    altered = data.get("shuffle_words") or data.get("boilerplate")  # the paper may or may not have kept metadata
    if name in SAVAE_TABLE_1 and (corpus, dim, data["max_words"]) == ("20ng", 50, 2_000) and not altered:
        return {f"test/{key}": value for key, value in zip(CLUSTER_METRICS, SAVAE_TABLE_1[name], strict=True)}
    return {}
