"""Le and Mikolov's own form: training documents keep their vectors, and new ones are trained without a prior."""

import numpy as np
import pytest
import torch
from planted import planted
from runs import QUICK, command, scores, vectors, workplace  # noqa: F401
from test_losses import TEXTS, prepared, rows_of
from torch.nn.functional import logsigmoid

import docvecs
from docvecs.text.documents import Documents

NEW = [[2, 2, 0], [8, 8], [5, 1, 7, 3]]  # the first is a training document in another order


@pytest.mark.parametrize("name", ["pv_dbow", "pv_dm"])
@pytest.mark.parametrize("prior", ["prior=2", "prior=null"])
def test_training_documents_keep_their_vectors_and_only_new_ones_are_inferred(name, prior):
    model = prepared(name, prior, "keep_vectors=true", texts=[*TEXTS, TEXTS[1]])
    inferring = prepared(name, prior, texts=[*TEXTS, TEXTS[1]]).frozen_encoder()
    trained = model.paragraphs.weight.detach().numpy()
    expected = np.concatenate([inferring.encode(Documents(rows_of(NEW))), trained[3::-1] - trained.mean(0)])
    encoder, documents = model.frozen_encoder(), Documents(rows_of(NEW + TEXTS[::-1]))
    np.testing.assert_allclose(encoder.encode(documents), expected, atol=1e-5)
    alone = [encoder.encode(documents.take(np.array([row])))[0] for row in range(len(documents))]
    np.testing.assert_allclose(alone, expected, atol=1e-5)


def test_without_a_prior_a_vector_is_trained_by_the_fits_own_optimiser():
    model = prepared("pv_dbow", "prior=null", "epochs=12", "lr=0.2", "subsample=0.03", "fold_in_noise=7")
    encoder, outputs = model.frozen_encoder(), model.outputs.weight.detach()
    table = model.paragraphs.weight
    table.data[:] = centre = table.detach().mean(0)
    fitting = model.configure_optimizers()
    for noise in encoder.weights["noise"]:
        logits = model.paragraphs(torch.arange(len(TEXTS))) @ outputs.T + torch.from_numpy(model.baselines)
        sum(
            -model.keep[word] * (logsigmoid(row[word]) + model.negatives * logsigmoid(-row[noise]).mean())
            for row, text in zip(logits, TEXTS, strict=True)
            for word in text
        ).backward()
        fitting["optimizer"].step()
        model.steps_done += 1
        fitting["lr_scheduler"]["scheduler"].step()
    assert model.steps_done == 12
    np.testing.assert_allclose(encoder.encode(model.documents), table.detach() - centre, atol=1e-5)


def test_a_run_with_kept_vectors_is_resumed_scored_and_searched_with_them(command, tmp_path):  # noqa: F811
    settings = f"{QUICK} model=pv_dbow model.prior=null model.epochs=5"
    command(f"train {settings} model.keep_vectors=true out=kept")
    command(f"train {settings} out=inferred")
    kept, inferred, before = vectors("kept"), vectors("inferred"), scores("kept")
    np.testing.assert_allclose(kept[240:], inferred[240:], atol=1e-5)
    assert np.abs(kept[:240] - inferred[:240]).max(1).min() > 1e-3

    texts, _ = planted()
    np.testing.assert_allclose(docvecs.load("kept").encode(texts), kept[:240], atol=1e-6)
    assert "train-7" in command("search kept --by meaning -k 1", texts[7]).out
    command("evaluate run=kept out=again")
    assert scores("again")["test/map"] == before["test/map"]
    for name in "metrics.json", "documents.parquet":
        (tmp_path / "kept" / name).unlink()
    command("train resume=kept")
    np.testing.assert_array_equal(vectors("kept"), kept)
