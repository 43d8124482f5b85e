"""The default model: its arithmetic beside independent truths, its starts, its teacher, and going on learning."""

import json

import numpy as np
import polars as pl
import pytest
import torch
from planted import planted, write_planted
from runs import command, workplace  # noqa: F401
from scipy.sparse import random_array
from sklearn.linear_model import LogisticRegression
from static_models import write_static

import docvecs
from docvecs import DocvecsError, DocVectorizer
from docvecs.inference.pieces import Pieces
from docvecs.inference.products import unit
from docvecs.models import adapted
from docvecs.models.going_on import with_words
from docvecs.models.parts import Part, Term
from docvecs.models.regression import ridge
from docvecs.models.shares import LARGE_WEIGHT, matching_weights, without_common_words
from docvecs.models.static import static_table

# ruff: noqa: F811

TICKETS = [
    "the printer jams",
    "the printer has no paper",
    "my password is lost",
    "reset my password",
    "please refund my payment",
    "the invoice is wrong",
]


def sparse(*shape, seed=0):
    return random_array(shape, density=0.3, format="csr", dtype=np.float32, rng=seed)


def pieces_of(pieces, words):
    rows = pieces.cut(words)
    return [ids.tolist() for ids in np.split(rows.ids, rows.offsets[1:-1])]


def test_a_word_is_cut_at_the_longest_piece_each_time():
    rng = np.random.default_rng(0)

    def text(longest, letters):
        return "".join(rng.choice(list(letters), rng.integers(1, longest)))

    pieces = sorted({rng.choice(["", " "]) + text(5, "abé東") for _ in range(120)})
    words = [text(12, "abé東z") for _ in range(300)]

    def literal(rest):
        fits = max((piece for piece in pieces if rest.startswith(piece)), key=len, default=None)
        return [pieces.index(fits), *literal(rest[len(fits) :])] if fits else literal(rest[1:]) if rest else []

    cutter = Pieces.of(pieces)
    assert pieces_of(cutter, words) == list(map(cutter.cut_one, words)) == [literal(f" {word}") for word in words]


def test_ridge_reaches_the_exact_solution():
    inputs, targets, penalties = sparse(30, 8), torch.randn(30, 3), np.linspace(0.1, 2, 8)
    dense = inputs.toarray()
    exact = np.linalg.solve(dense.T @ dense + np.diag(penalties), dense.T @ targets.numpy())
    np.testing.assert_allclose(ridge(inputs, targets, penalties, iterations=12), exact, atol=1e-4)


def test_joined_and_turned_parts_are_one_table():
    bags, spreads, tables = sparse(20, 9), (sparse(9, 5, seed=1), sparse(9, 6)), (torch.randn(5, 3), torch.randn(6, 4))
    first, second = (Part.of(Term(*term), bags) for term in zip(spreads, tables, strict=True))
    turn = torch.randn(7, 3)
    part = first.beside(second * 2) @ turn + first
    one, two = (spread @ table.numpy() for spread, table in zip(spreads, tables, strict=True))
    literal = np.hstack([one, 2 * two]) @ turn.numpy() + one
    np.testing.assert_allclose(part.vectors, bags @ literal, atol=1e-4)
    table, scales = part.packed()
    assert (abs(table * scales[:, None] - literal) <= 0.51 * abs(literal).max(1, keepdims=True) / 127).all()


def test_with_two_texts_the_weights_are_a_logistic_regressions():
    """Each first half then chooses between two second halves, by the difference of their cosines."""
    halves = [(torch.eye(2), torch.tensor([[1.0, 0.2], [0.6, 1]])), (torch.eye(2), torch.tensor([[1.0, 0.7], [0, 1]]))]
    cosines = np.stack([unit(second.numpy()).T for _, second in halves])
    leads = np.stack([cosines[:, 0, 0] - cosines[:, 0, 1], cosines[:, 1, 0] - cosines[:, 1, 1]])
    truth = LogisticRegression(C=LARGE_WEIGHT**2, fit_intercept=False, tol=1e-10).fit(leads, [1, 0]).coef_[0]
    np.testing.assert_allclose(matching_weights(halves), truth, rtol=0.02)
    assert matching_weights([halves[0], (torch.eye(2), 1 - torch.eye(2))])[1] == 0


def test_a_word_in_both_halves_stays_in_one():
    before = sparse(20, 10), sparse(20, 10, seed=1)
    first, second = (half.toarray() > 0 for half in without_common_words(*before, np.random.default_rng(0)))
    assert not (first & second).any()
    assert np.array_equal(first | second, sum(before).toarray() > 0)


@pytest.fixture(scope="module")
def tickets():
    return DocVectorizer().fit(TICKETS).model_


@pytest.mark.parametrize(
    ("query", "answers"), [("printters", {0, 1}), ("login credentials", {2, 3}), ("money", {4, 5})]
)
def test_typos_and_unseen_words_find_their_texts(tickets, query, answers):
    assert not set(query.split()) & set(tickets.words)
    assert (tickets.encode(TICKETS) @ tickets.encode([query])[0]).argmax() in answers


def test_a_text_with_unknown_words_is_the_same_alone_and_in_a_batch(tickets):
    texts = ["passwords passwords and the printters", "the printer", "naïve 東京 " + "x" * 99, "printters, passwords"]
    np.testing.assert_allclose([tickets.encode([text])[0] for text in texts], tickets.encode(texts), atol=1e-6)


def test_a_word_of_one_document_counts_but_is_not_listed():
    texts = ["the case of the violin", "the case of the trumpet", "the case of the malaria", "the case"]
    model = DocVectorizer(min_docs=2).fit(texts).model_
    assert sorted(model.words) == ["case", "of", "the"]
    assert (model.encode(texts) @ model.encode(["fever and disease"])[0]).argmax() == 2


def test_contrastive_knows_a_word_by_its_stem_and_by_nothing_else():
    model = DocVectorizer("contrastive").fit(TICKETS).model_
    with pytest.warns(docvecs.NoKnownWordsWarning):
        plural, stranger = model.encode(["passwords", "money"])
    assert (model.encode(TICKETS) @ plural).argmax() in {2, 3}
    assert not stranger.any()


def test_a_language_that_the_start_lacks_owes_nothing_to_it(tmp_path):
    texts = planted(100)[0]
    write_static(tmp_path / "start", ["to", "##p", "##o", "##1", "##2"])
    ours, alone = (
        DocVectorizer(name, breadth=0, **start).fit_transform(texts)
        for name, start in [("adapted", {"start": tmp_path / "start"}), ("contrastive", {})]
    )
    assert np.corrcoef((ours @ ours.T).ravel(), (alone @ alone.T).ravel())[0, 1] > 0.99


def test_breadth_draws_a_topics_texts_together():
    texts, labels = planted()
    same = np.equal.outer(labels, labels)
    fine, broad = (DocVectorizer(breadth=breadth).fit_transform(texts) for breadth in (0, 3))
    assert (broad @ broad.T)[same].mean() > (fine @ fine.T)[same].mean() + 0.1


def test_the_preview_has_the_cosines_of_the_finest_model(monkeypatch):
    export, previews = adapted.Adapted.export, []
    monkeypatch.setattr(adapted.Adapted, "export", lambda model: previews.append(model.preview()) or export(model))
    finished = DocVectorizer(breadth=0).fit_transform(TICKETS)
    rough = unit(previews[0].encode(TICKETS))
    np.testing.assert_allclose(rough @ rough.T, finished @ finished.T, atol=0.02)


@pytest.mark.parametrize("texts", [["alone"], ["same words"] * 30, ["one", "two"]])
@pytest.mark.parametrize(("name", "dim"), [("adapted", 3), ("adapted", 400), ("contrastive", 400)])
def test_any_corpus_gives_unit_vectors_at_any_size(texts, name, dim):
    vectors = DocVectorizer(name, dim, epochs=1).fit_transform(texts)
    assert vectors.shape == (len(texts), dim)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(("folder", "tensor"), [("", "embeddings"), ("0_StaticEmbedding", "embedding.weight")])
def test_a_static_models_pieces_are_read_in_lower_case(tmp_path, folder, tensor):
    vectors = write_static(tmp_path / "start" / folder, ["cat", "Cat", "##s", "dog"], tensor)
    table = static_table(str(tmp_path / "start"))
    cats, dog = (table.vectors[ids].sum(0) for ids in pieces_of(table.pieces, ["cats", "dog"]))
    np.testing.assert_allclose(cats, (2 * vectors[0] + vectors[1]) / 3 + vectors[2], atol=1e-6)
    np.testing.assert_allclose(dog, vectors[3])
    assert table.has_whole(["cat", "cats", "s"]).tolist() == [True, False, False]


def test_model2vecs_shared_rows_and_weights(tmp_path):
    more = {"mapping": np.array([1, 1]), "weights": np.array([2.0, 3.0])}
    vectors = write_static(tmp_path / "start", ["cat", "dog"], **more)
    np.testing.assert_allclose(static_table(str(tmp_path / "start")).vectors, [2 * vectors[1], 3 * vectors[1]])


def test_a_start_that_cannot_be_used_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_static(tmp_path / "runs" / "transformer", ["cat"], "embeddings.word_embeddings.weight")
    DocVectorizer("lsi", 2).fit(TICKETS).save("runs/lsi")
    DocVectorizer("contrastive", 2, tokenizer="sklearn").fit(TICKETS).save("runs/other")
    causes = {
        "runs/mistyped": "no such folder",
        "runs": "no tokenizer.json",
        "runs/transformer": "not a static model.*model.teacher",
        "runs/lsi": "only adapted and contrastive",
        "runs/other": "data.tokenizer=sklearn",
    }
    for start, cause in causes.items():
        with pytest.raises(DocvecsError, match=cause):
            DocVectorizer(start=start).fit(TICKETS)


def test_the_table_learns_a_teachers_similarities(monkeypatch):
    """This teacher holds that topics 0 and 1 are one, and 2 and 3 another, which nothing in the texts suggests."""

    def encode(_, texts):
        assert len(texts) == 100
        return np.array([[1, 0] if "topic0" in text or "topic1" in text else [0, 1] for text in texts], np.float32)

    monkeypatch.setattr(adapted.SentenceModel, "encode", encode)
    vectors = DocVectorizer(teacher="a/b", teacher_documents=100).fit(planted()[0]).transform(planted(4, seed=1)[0])
    assert vectors[0] @ vectors[1] > 0.5
    assert vectors[0] @ vectors[2] < -0.5


def test_more_words_change_no_vector():
    earlier = DocVectorizer(dim=16, longest_phrase=3).fit(TICKETS * 6).model_
    wider, texts = with_words(earlier, ["toner", "password", "printers", "the"]), [*TICKETS, "the printers lack toner"]
    assert earlier.encoder.n_phrases and len(wider.words) == len(earlier.words) + 2
    np.testing.assert_allclose(wider.encode(texts), earlier.encode(texts), atol=0.01)


def test_partial_fit_learns_new_topics_and_keeps_the_old():
    texts, labels = map(np.array, planted(600, n_topics=6))
    names = np.random.default_rng(0).choice(list("bcdfghklmnprstvz"), (2, 25, 6))  # with nothing in common
    for topic, number in np.ndindex(2, 25):
        texts = np.char.replace(
            np.char.add(texts, " "), f"topic{4 + topic}word{number} ", "".join(names[topic, number]) + " "
        )
    words = ["".join(name) for name in names.reshape(50, 6)]
    is_old, same = labels < "topic4", np.kron(np.eye(2), np.ones((25, 25))) > np.eye(50)

    def kinship(vectors):
        return (vectors @ vectors.T)[same].mean() - (vectors[:25] @ vectors[25:].T).mean()

    vectorizer = DocVectorizer(dim=64).partial_fit(texts[is_old])
    old_words, before, strangers = vectorizer.model_.words, *map(vectorizer.transform, (texts[is_old], words))
    vectorizer.partial_fit(texts[~is_old])
    assert set(vectorizer.model_.words) == {*old_words, *words}
    assert np.vecdot(vectorizer.transform(texts[is_old]), before).mean() > 0.95
    assert kinship(vectorizer.transform(words)) > kinship(strangers) + 0.1


def test_other_models_refuse_to_go_on():
    with pytest.raises(DocvecsError, match="cannot go on"):
        DocVectorizer("lsi", 2).fit(TICKETS).partial_fit(TICKETS)


def test_a_run_goes_on_from_a_run(command, tmp_path):
    first, more = write_planted(tmp_path / "first.csv"), tmp_path / "more.csv"
    texts = [f"{text} topic1word{at}" for at, text in enumerate(TICKETS * 4)]  # each old word is too rare here
    pl.DataFrame({"text": texts}).write_csv(more)
    command(f"train data=files data.path={first} model.dim=8 logger=none callbacks=none out=first")
    command(f"train data=files data.path={more} data.min_docs=2 model.start=first logger=none out=second")
    model, saved = docvecs.load(tmp_path / "second"), pl.read_parquet(tmp_path / "second" / "documents.parquet")
    assert model.dim == 8 and {"printer", "topic3word1"} <= set(model.words)
    np.testing.assert_allclose(saved["vector"].to_numpy(), model.encode(texts), atol=1e-5)
    assert json.loads((tmp_path / "second" / "run.json").read_text())["outside_knowledge"] == ["first"]
