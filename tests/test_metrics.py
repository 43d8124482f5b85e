"""Each metric against a case worked by hand, and against scikit-learn where it has the same one."""

import itertools
import math
import tracemalloc

import ir_measures
import numpy as np
import pytest
import torch
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from docvecs.metrics.clusters import Clusters
from docvecs.metrics.five_shot import FiveShot
from docvecs.metrics.logistic import fit_logistic, log_probabilities
from docvecs.metrics.perplexity import Perplexity
from docvecs.metrics.probe import Probe
from docvecs.metrics.reciprocal_rank import ReciprocalRank
from docvecs.metrics.retrieval import RECALL_LEVELS, Retrieval
from docvecs.metrics.search import Search
from docvecs.metrics.v_measure import VMeasure
from docvecs.text.rows import Rows, offsets_of


def labels(*sets):
    lists = [np.atleast_1d(each) for each in sets]
    return Rows(np.concatenate(lists).astype(np.int32), offsets_of([len(each) for each in lists]))


def at_angles(*degrees):
    radians = torch.tensor(degrees, dtype=torch.float32).deg2rad()
    return torch.stack([radians.cos(), radians.sin()], 1)


def computed(metric, *arguments):
    metric.update(*arguments)
    return metric.compute()


def test_retrieval():
    gallery = at_angles(*range(5, 125, 10)) * torch.arange(1, 13)[:, None]
    scores = computed(Retrieval(gallery, labels(0, 1, 0, *[1] * 8, 0)), at_angles(0), labels(0))
    assert scores["map"] == pytest.approx((1 + 2 / 3 + 3 / 12) / 3)  # relevant at ranks 1, 3 and 12
    assert scores["precision_at_10"] == pytest.approx(0.2)
    curve = dict(zip(RECALL_LEVELS, scores["curve"].tolist(), strict=True))
    assert [curve[0.33], curve[0.34], curve[0.67], curve[1]] == pytest.approx([1, 2 / 3, 1 / 4, 1 / 4])


@pytest.mark.parametrize("others", [2, 9])  # without a copy of the rows, and with one
def test_retrieval_among_some_rows(others):
    gallery, rows = at_angles(10, *[0] * others, 20, 30), np.array([0, others + 1, others + 2])
    scores = computed(Retrieval(gallery, labels(0, 1, 0), rows), at_angles(0), labels(0))
    assert scores["map"] == pytest.approx((1 + 2 / 3) / 2)


def test_relevance_is_the_jaccard_similarity_of_label_sets():
    scores = computed(Retrieval(at_angles(10, 20, 30), labels([0], [2], [0, 1])), at_angles(0), labels([0, 1]))
    # Relevances 1/2, 0 and 1 give the precisions 1/2, 1/4 and 1/2.
    assert scores["map"] == pytest.approx((1 / 2 * 1 / 2 + 1 * 1 / 2) / (3 / 2))
    assert scores["precision_at_10"] == pytest.approx(1 / 2)


@pytest.mark.parametrize("order", [1, -1])
def test_a_query_of_zeros_scores_chance_in_any_order(order):
    gallery = Retrieval(at_angles(*range(20)), labels(*([0] * 5 + [1] * 15)[::order]))
    scores = computed(gallery, torch.zeros(1, 2), labels(0))
    assert [scores["map"], scores["precision_at_10"]] == pytest.approx([0.25, 0.25])


def test_map_is_scikit_learns_with_ties_and_several_updates():
    rng = np.random.default_rng(0)
    angles, classes = rng.integers(1, 30, 200) * 5, rng.integers(3, size=200)
    metric = Retrieval(at_angles(*angles), labels(*classes))
    for label in range(3):
        metric.update(at_angles(0), labels(label))
    expected = [average_precision_score(classes == label, -angles) for label in range(3)]
    assert metric.compute()["average_precisions"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("most_labels", [3, 40])  # keys of 32 and of 64 bits
def test_retrieval_is_its_literal_definition_with_ties_and_label_sets(most_labels):
    rng = np.random.default_rng(0)
    angles = rng.integers(19, size=150) * 10  # from a cosine of 1 to one of -1
    sets = [rng.permutation(2 * most_labels)[: rng.integers(1, most_labels + 1)] for _ in angles]
    for query in sets[:8]:
        relevance = np.array([len({*query} & {*each}) / len({*query} | {*each}) for each in sets])
        precisions = [relevance[angles <= angle].mean() for angle in angles]
        at_10 = np.mean([relevance[angles == angle].mean() for angle in sorted(angles)[:10]])
        scores = computed(Retrieval(at_angles(*angles), labels(*sets)), at_angles(0), labels(query))
        assert scores["map"] == pytest.approx(relevance @ precisions / relevance.sum())
        assert scores["precision_at_10"] == pytest.approx(at_10)


def test_a_query_with_no_relevant_document_scores_zero():
    scores = computed(Retrieval(at_angles(10, 20), labels(0, 2)), at_angles(0, 0), labels(1, 7))
    assert scores["map"] == scores["precision_at_10"] == 0


def test_clusters():
    # The centroids lie at 0, 90 and 180 degrees, and their points 60, 0 and 0 degrees from them.
    scores = computed(Clusters(), at_angles(-60, 60, 90, 180), labels(4, 4, 7, 9))
    ratios = [0.5 / 1, 0.5 / 1, 0.5 / 2]
    near = 1 - math.cos(math.radians(30))
    silhouettes = [((1.5 - 0.5) / 1.5 + (near - 0.5) / 0.5) / 2, 1, 1]
    expected = {
        "davies_bouldin": np.mean(ratios),
        "davies_bouldin_std": np.std(ratios),
        "dunn": 1 / 0.5,
        "silhouette": np.mean(silhouettes),
        "silhouette_std": np.std(silhouettes),
    }
    assert {key: float(value) for key, value in scores.items()} == pytest.approx(expected, abs=1e-5)


def test_a_centroid_is_the_mean_of_the_vectors_as_they_are():
    scores = computed(Clusters(), torch.tensor([[3.0, 0], [0, 4], [-1, 0]]), labels(0, 0, 1))
    assert scores["dunn"] == pytest.approx((1 + 3 / 5) / ((2 / 5 + 1 / 5) / 2))


def test_a_document_is_in_the_cluster_of_each_of_its_labels_over_several_updates():
    metric = Clusters()
    metric.update(at_angles(0, 40), labels(0, [0, 1]))
    scores = computed(metric, at_angles(90, 170), labels([1, 2], 2))
    torch.testing.assert_close(
        scores, computed(Clusters(), at_angles(0, 40, 40, 90, 90, 170), labels(0, 0, 1, 1, 2, 2))
    )


def test_perplexity_in_both_conventions():
    log_likelihoods = torch.tensor([1 * math.log(1 / 2), 3 * math.log(1 / 32), -5])
    scores = computed(Perplexity(), log_likelihoods, torch.tensor([1, 3, 0]))
    assert scores["perplexity_per_document"] == pytest.approx((2 * 32) ** (1 / 2))
    assert scores["perplexity_per_token"] == pytest.approx((2 * 32**3) ** (1 / 4))


def test_reciprocal_rank():
    # The first is found first and the second third. The last is zeros, so any of the three ranks is as likely.
    queries = torch.cat([at_angles(0, 100), torch.zeros(1, 2)])
    score = computed(ReciprocalRank(), queries, at_angles(10, -40, 90))
    assert score == pytest.approx((1 + 1 / 3 + (1 + 1 / 2 + 1 / 3) / 3) / 3)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("c", [0.1, 100])
def test_logistic_regression_is_scikit_learns(n_classes, c):
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(300, 6)) * [2, 1, 1, 0.3, 0.1, 0.1]).astype(np.float32)
    ranked = (features[:, :n_classes] + rng.gumbel(size=(300, n_classes))).argsort(1)
    shares = labels(*(row[-rng.integers(1, 3) :] for row in ranked)).normalised()
    theirs = LogisticRegression(C=c, tol=1e-10, max_iter=1000)
    theirs.fit(features[shares.owners].astype(float), shares.ids, shares.values)
    weights = fit_logistic(features, shares, c, np.zeros((n_classes, 7), np.float32), tolerance=1e-8)
    np.testing.assert_allclose(
        np.exp(log_probabilities(weights, features)).T, theirs.predict_proba(features), atol=3e-3
    )


def test_the_probe():
    probe = Probe(at_angles(*range(-10, 10), *range(80, 100)), labels(*[0] * 20, *[1] * 20))
    scores = computed(probe, at_angles(5, 85, 20, 70), labels(0, 1, 1, [0, 1]))
    assert probe.cross_validated == 1
    assert scores["right"].tolist() == [True, True, False, True]
    assert scores["accuracy"] == 0.75


def test_five_shot_is_its_literal_definition_where_no_label_has_more_than_five():
    rng = np.random.default_rng(0)
    classes, truth = np.repeat([3, 4, 8, 9], [5, 1, 5, 3]), rng.choice([3, 4, 8, 9, 11], 200)
    training, asked = ((rng.normal(size=(n, 4)) + 2) * rng.uniform(1, 9, (n, 1)) for n in (14, 200))

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    centre = unit(training).mean(0)
    means = {label: unit((unit(training) - centre)[classes == label].mean(0)) for label in classes}
    expected = [max(means, key=lambda label: means[label] @ unit(unit(each) - centre)) for each in asked] == truth
    scores = computed(FiveShot(torch.tensor(training), labels(*classes)), torch.tensor(asked), labels(*truth))
    assert scores["right"].tolist() == expected.tolist()
    assert scores["five_shot"] == pytest.approx(expected.mean())


def test_five_shot_draws_five_examples_anew_each_time():
    # The query is like only one of its label's ten examples, and is right just when that one is drawn.
    vectors = torch.zeros(15, 3)
    vectors[:9, 0], vectors[9, 2], vectors[10:, 1] = 1, 1, 1
    metric = FiveShot(vectors, labels(*[0] * 10, *[1] * 5))
    with_it, without = (np.array([1 - n / 5, 0, n / 5]) - vectors.mean(0).numpy() for n in (1, 0))
    drawn = [np.allclose(means[0], with_it / np.linalg.norm(with_it)) for means in metric.means]
    others = [np.allclose(means[0], without / np.linalg.norm(without)) for means in metric.means]
    assert sum(drawn) + sum(others) == 10 and 0 < sum(drawn) < 10
    assert computed(metric, torch.eye(3)[2:], labels(0))["five_shot"] == pytest.approx(np.mean(drawn))


def test_v_measure():
    # k-means finds the two directions, whatever the lengths. One holds the labels 5, 5, 5, and the other 5, 7, 7.
    vectors = at_angles(0, 1, 2, 90, 91, 92) * torch.tensor([1, 100, 1, 1, 100, 1])[:, None]
    of_labels, of_clusters = -(math.log(1 / 3) / 3 + math.log(2 / 3) * 2 / 3), math.log(2)
    shared = of_labels - of_labels / 2  # the first cluster is pure, and the second as mixed as the whole
    score = computed(VMeasure(), vectors, torch.tensor([5, 5, 5, 5, 7, 7]))
    assert score == pytest.approx(2 * shared / (of_labels + of_clusters))
    assert computed(VMeasure(), torch.zeros(4, 2), torch.tensor([0, 0, 1, 1])) == 0


def graded(*judgements):
    return labels(*(list(each) for each in judgements)).weighted(np.array([g for j in judgements for g in j.values()]))


def trec_eval(judgements, similarities):
    qrels = {str(query): {str(row): int(grade) for row, grade in each.items()} for query, each in enumerate(judgements)}
    run = {
        str(query): {str(row): float(value) for row, value in enumerate(each)}
        for query, each in enumerate(similarities)
    }
    measures = ir_measures.nDCG @ 10, ir_measures.R @ 100
    found = {
        (each.measure, each.query_id): each.value for each in ir_measures.pytrec_eval.iter_calc(measures, qrels, run)
    }
    return np.array([[found[measure, query] for query in qrels] for measure in measures])


def test_search_is_trec_evals_with_grades_and_documents_that_are_missing():
    rng = np.random.default_rng(0)
    documents, queries = (torch.tensor(rng.normal(size=(n, 5))) for n in (300, 40))
    cosines = torch.cosine_similarity(queries[:, None], documents, dim=2).numpy()
    judgements = [
        {row: rng.integers(4) for row in np.append(np.argsort(rng.normal(-each, 0.3)), -1)[rng.random(301) < share]}
        | {0: 0}
        for each, share in zip(cosines, np.linspace(0, 0.9, 40) ** 2, strict=True)
    ]
    metric = Search(documents)
    metric.update(queries[:1], graded(*judgements[:1]))  # it has nothing relevant
    scores = computed(metric, queries[1:], graded(*judgements[1:]))
    assert any(each.get(-1) for each in judgements)
    np.testing.assert_allclose(
        [scores["ndcg_at_10"], scores["recall_at_100"]], trec_eval(judgements, cosines), atol=1e-6
    )


def test_a_tie_in_search_scores_the_mean_of_its_orders():
    angles, judged = [*range(8), 20, 20, 20, 20, 30], {3: 1, 8: 2, 9: 1, 12: 3}
    orders = [-np.array([*range(8), *order, 30]) for order in itertools.permutations(range(20, 24))]
    scores = computed(Search(at_angles(*angles)), at_angles(0), graded(judged))
    assert scores["ndcg_at_10"] == pytest.approx(trec_eval([judged] * 24, orders)[0].mean())
    blind = computed(Search(at_angles(*range(400))), torch.zeros(1, 2), graded({0: 1}))
    assert blind["recall_at_100"] == pytest.approx(1 / 4)


def test_a_document_with_a_grade_below_zero_is_not_ranked():
    assert computed(Search(at_angles(0, 10, 20)), at_angles(0), graded({0: -1, 1: 1}))["ndcg_at_10"] == 1


def test_sparse_rows_score_as_dense_ones_do():
    rng = np.random.default_rng(0)
    gallery, queries = (np.float32(rng.random((n, 20)) * (rng.random((n, 20)) < 0.2)) for n in (60, 30))
    known, truth = (labels(*rng.integers(3, size=n)) for n in (60, 30))
    for kind, arguments in (Retrieval, [known]), (FiveShot, [known]), (Search, []):
        dense, sparse = (
            computed(kind(form(gallery), *arguments), form(queries), truth) for form in (torch.tensor, csr_array)
        )
        torch.testing.assert_close(sparse, dense)


def test_retrieval_makes_no_copy_of_its_gallery():
    gallery = torch.rand(20_000, 256, generator=torch.Generator().manual_seed(0))
    labels = Rows(np.arange(20_000, dtype=np.int32) % 5, np.arange(20_001))
    tracemalloc.start()
    Retrieval(gallery, labels).update(gallery[:4], labels.take(slice(0, 4)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < gallery.nbytes / 2
