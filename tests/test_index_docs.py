"""The examples of docs/search.md, as written. Those for another library skip without it."""

import os
import re

import pytest
from conftest import ROOT
from planted import planted

INDEX, LANGCHAIN, BERTOPIC, PGVECTOR = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs/search.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("search"))
        exec(INDEX, names := {})
    return names


def test_the_index(names):
    (hit,) = names["index"].search("paper for printers", k=1)
    assert f"# {hit.id} {hit.passage}\n" in INDEX and names["hits"][0].id == "T4"


def test_langchain(names):
    pytest.importorskip("langchain_core")
    exec(LANGCHAIN, own := dict(names))
    assert own["found"] == "my password is lost"


def test_bertopic(names):
    pytest.importorskip("bertopic")
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from small_index import small_model

    exec(BERTOPIC, own := names | {"model": small_model()})
    (texts, labels), topic_model = planted(80), own["topic_model"]
    topic_model.umap_model, topic_model.hdbscan_model = PCA(4), KMeans(4, random_state=0)  # UMAP compiles for a minute
    topics, _ = topic_model.fit_transform(texts)
    assert len(set(zip(topics, labels, strict=True))) == 4 and topic_model.topic_embeddings_.shape == (4, 16)


@pytest.mark.skipif(not os.environ.get("DOCVECS_TEST_POSTGRES"), reason="needs an empty database of its own, by PGHOST")
def test_pgvector(names):
    exec(PGVECTOR, own := dict(names))
    assert own["found"] == "my password is lost"
