"""Each fast loss beside a slow, literal transcription of its equation: the same value and the same gradients."""

import itertools

import numpy as np
import pytest
import torch
from torch.nn.functional import cosine_similarity, logsigmoid

from docvecs.config.composing import build, compose, plain
from docvecs.data.training_set import TrainingSet
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows, offsets_of
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary

N_WORDS = 9
TEXTS = [[1, 2, 3, 1, 4, 5, 6, 1, 7], [8], [0, 2, 2], [3, 4, 0, 8, 8, 5, 6, 7, 1, 0, 2, 3]]
ALL = np.arange(len(TEXTS))


def rows_of(lists):
    return Rows(np.array([*itertools.chain(*lists)], np.int32), offsets_of([len(row) for row in lists]))


def training_set(texts):
    documents, words = Documents(rows_of(texts)), [f"w{number}" for number in range(N_WORDS)]
    return TrainingSet(documents, Vocabulary(words, Tokenizer()), None, documents)


def prepared(name, *settings, texts=TEXTS):
    """With random weights, as zeros would hide mistakes."""
    model = build(plain(compose([f"model={name}", "model.dim=3", *(f"model.{each}" for each in settings)])), "model")
    model.prepare(training_set(texts))
    generator = torch.Generator().manual_seed(0)
    for parameter in model.parameters():
        parameter.data = torch.randn(parameter.shape, generator=generator) * 0.4
    return model


def seeded(model, seed=0):
    model.rng = np.random.default_rng(seed)
    return model


def gradient(model, loss):
    parts = torch.autograd.grad(loss, list(model.parameters()), allow_unused=True, materialize_grads=True)
    return torch.cat([part.to_dense().flatten() for part in parts])


def assert_same(model, fast, literal):
    torch.testing.assert_close(fast, literal.float(), rtol=1e-4, atol=1e-5)
    torch.testing.assert_close(gradient(model, fast), gradient(model, literal), rtol=1e-3, atol=1e-4)


def counts(text):
    return torch.bincount(torch.tensor(text, dtype=torch.long), minlength=N_WORDS).float()


PAPER_VAE = ["tf_idf=false", "dropout=0", "length_power=0", "subsample=null", "hidden=[5,4]", "eval_samples=3"]


def literal_elbo(model, text, noise, keep):
    """Eq. 9 to 11 of the SAVAE paper. Without a local context, they are NVDM's. `keep` is of each word's tokens."""
    encoder, decoder = model.encoder, model.decoder
    hidden = encoder.layers[0]((counts(text) @ encoder.table.weight + encoder.bias).relu()).relu()
    mean, sigma = encoder.layers[1](hidden), decoder.log_sigma(hidden).exp()
    total = 0
    for z, (t, word) in itertools.product(mean + sigma * noise, enumerate(text)):
        if model.name == "savae":
            previous = text[max(t - model.context, 0) : t]
            z = torch.cat([z, torch.sigmoid(decoder.local_bias + sum(decoder.local.weight[w] for w in previous))])
        exponentials = keep * torch.exp(decoder.words @ z + decoder.bias)
        total += keep[word] * torch.log(exponentials[word] / exponentials.sum()) / len(noise)
    normal = torch.distributions.Normal
    return total - torch.distributions.kl_divergence(normal(mean, sigma), normal(0, 1)).sum()


def literal_elbos(model, samples, keep=(1,) * N_WORDS):
    noise = seeded(model).normal(len(TEXTS), samples, model.dim)
    return torch.stack([literal_elbo(model, *pair, torch.tensor(keep)) for pair in zip(TEXTS, noise, strict=True)])


VAES = [["nvdm"], *(["savae", "positions=null", f"context={words}"] for words in (5, 2, 0))]


@pytest.mark.parametrize("settings", VAES)
def test_the_elbo(settings):
    model = prepared(*settings, *PAPER_VAE)
    assert_same(model, seeded(model).loss(ALL)["loss"], -literal_elbos(model, 1).mean())
    torch.testing.assert_close(model.score(model.documents), literal_elbos(model, 3).detach())


@pytest.mark.parametrize("settings", VAES[:2])
def test_subsampling_changes_what_is_trained_and_not_what_is_scored(settings):
    model = prepared(*settings, *PAPER_VAE, "subsample=0.03")
    ratios = 0.03 / (sum(map(counts, TEXTS)) / sum(map(len, TEXTS))).numpy()
    keep = np.minimum(ratios**0.5 + ratios, 1)
    assert keep.min() < 0.7
    assert_same(model, seeded(model).loss(ALL)["loss"], -literal_elbos(model, 1, keep).mean())
    torch.testing.assert_close(model.score(model.documents), literal_elbos(model, 3).detach())


def test_subsampling_leaves_the_best_bias_at_the_words_true_frequencies():
    model = prepared("nvdm", *PAPER_VAE, "subsample=0.03")
    model.decoder.words.data.zero_()
    model.decoder.bias.data = sum(map(counts, TEXTS)).log()
    assert torch.autograd.grad(model.loss(ALL)["loss"], model.decoder.bias)[0].abs().max() < 1e-6


def test_a_small_vocabulary_is_subsampled_by_its_own_frequencies():
    texts = [[0] * 37 + [*range(1, N_WORDS)]]  # the threshold is 0.2 / 9, which is one token in these 45
    expected = [37**-0.5 + 1 / 37] + [1] * (N_WORDS - 1)
    np.testing.assert_allclose(prepared("nvdm", "subsample=1e-4", texts=texts).keep, expected, rtol=1e-5)


def test_the_decoder_learns_at_its_own_rate():
    model = prepared("savae", *PAPER_VAE, "lr=0.01", "decoder_lr_factor=7", "decay_lr=false", "weight_decay=0")
    before = {name: weight.detach().clone() for name, weight in model.named_parameters()}
    model.loss(ALL)["loss"].backward()
    optimiser = model.configure_optimizers()["optimizer"]
    optimiser.step()  # Adam's first step moves a weight by its rate
    moved = {name: round((weight - before[name]).abs().max().item(), 3) for name, weight in model.named_parameters()}
    faster = {f"decoder.{name}" for name in ("words", "bias", "local.weight", "local_bias")}
    assert moved == {name: 0.07 if name in faster else 0.01 for name in moved}


@pytest.mark.parametrize("subsample", ["null", 0.03])
def test_savaes_sampled_loss_has_the_exact_one_as_its_mean(subsample):
    model, copies, calls = prepared("savae", "positions=2", "context=5", *PAPER_VAE, f"subsample={subsample}"), 25, 200
    z, alone = model.normal(len(TEXTS), model.dim), np.eye(len(TEXTS), dtype=np.float32)
    many = model.documents.take(np.tile(ALL, copies)), z.repeat(copies, 1)
    draws = [model.sampled_reconstruction(*many, np.tile(one, copies) / copies) for _ in range(calls) for one in alone]
    draws = torch.stack(draws).reshape(calls, -1)
    model.positions = None
    exact = torch.stack([model.sampled_reconstruction(model.documents, z, one) for one in alone])
    assert draws[:, 3].std() * copies**0.5 > 0.5 * model.targets(rows_of(TEXTS)).values.min()  # it does sample
    assert ((draws.mean(0) - exact).abs() <= 4 * draws.std(0) / calls**0.5 + 1e-4).all()
    torch.testing.assert_close(gradient(model, draws.mean(0).sum()), gradient(model, exact.sum()), rtol=0, atol=0.15)


@pytest.mark.parametrize("settings", VAES[:2])
def test_each_elbo_is_divided_by_a_power_of_its_length(settings):
    model, roots = prepared(*settings, *PAPER_VAE, "length_power=0.5"), torch.tensor([*map(len, TEXTS)]).sqrt()
    assert_same(model, seeded(model).loss(ALL)["loss"], -(literal_elbos(model, 1) / roots).mean())


@pytest.mark.parametrize("scale", [30, 1_000])
def test_savaes_score_when_its_factors_underflow(scale):
    model = prepared("savae", *PAPER_VAE, "context=2")
    model.decoder.words.data *= scale
    z, decoder = model.normal(len(TEXTS), 2, model.dim), model.decoder

    def log_probability(text, t, sample):
        h = torch.sigmoid(decoder.local_bias + decoder.local.weight[text[max(t - 2, 0) : t]].sum(0))
        return (decoder.words @ torch.cat([sample, h]) + decoder.bias).double().log_softmax(0)[text[t]].item()

    literal = [
        sum(log_probability(text, t, sample) for t in range(len(text)) for sample in samples) / 2
        for text, samples in zip(TEXTS, z, strict=True)
    ]
    np.testing.assert_allclose(model.reconstruction(model.documents, z), literal, rtol=1e-4, atol=1e-3)


def test_savae_without_a_context_has_no_local_vectors():
    assert list(prepared("savae", "context=0").word_tables()) == ["global", "topical"]


def test_savaes_topical_vectors_are_what_z_adds_to_a_words_logit():
    model = prepared("savae", *PAPER_VAE)
    z, word = model.normal(1, model.dim), Documents(rows_of([[4]]))
    logits = model.decoder.words[:, model.dim :] @ model.decoder.local_bias.sigmoid() + model.decoder.bias
    logits = logits + model.word_tables()["topical"] @ z[0]
    torch.testing.assert_close(model.reconstruction(word, z[None])[0], logits.log_softmax(0)[4])


def test_mldv():
    model = prepared("mldv")
    words = model.encoder.table.weight
    literal = sum(-(words @ words[text].mean(0)).log_softmax(0)[word] for text in TEXTS for word in text)
    assert_same(model, model.loss(ALL)["loss"], literal / len(TEXTS))


def test_docnade():
    model = prepared("docnade")
    tree, total = model.decoder, 0
    for text in TEXTS:
        for place, node in enumerate(text):
            hidden = torch.sigmoid(model.encoder.bias + counts(text[:place]) @ model.encoder.table.weight)
            while (parent := tree.parents[node]) >= 0:
                left = torch.sigmoid(tree.nodes.weight[parent - N_WORDS] @ hidden + tree.biases(parent - N_WORDS)[0])
                total, node = total + torch.log(left if tree.signs[node] > 0 else 1 - left), parent
    assert_same(model, model.predict(rows_of(TEXTS), None).sum(), total)
    every_pair = rows_of(list(itertools.product(range(N_WORDS), repeat=2)))
    assert model.predict(every_pair, None).exp().sum().item() == pytest.approx(1)
    draws = model.predict(rows_of(TEXTS * 5_000), 2).reshape(5_000, -1).sum(1)
    assert abs(draws.mean() - total) < 4 * draws.std() / 5_000**0.5


def test_deep_docnade():
    model = prepared("deep_docnade", "hidden=[5]")
    seen, rest, literal = [text[: len(text) // 2] for text in TEXTS], [text[len(text) // 2 :] for text in TEXTS], 0
    for before, after in zip(seen, rest, strict=True):
        inputs = torch.nn.functional.normalize(counts(before).log1p(), dim=0)
        hidden = model.encoder.layers[0]((inputs @ model.encoder.table.weight + model.encoder.bias).relu()).relu()
        literal += len(before + after) * (model.words @ hidden + model.bias).log_softmax(0)[after].mean()
    assert_same(model, model.predict(rows_of(seen), rows_of(rest)).sum(), literal)


def test_replicated_softmaxs_free_energy_sums_over_the_hidden_units():
    model = prepared("replicated_softmax")
    states = torch.tensor(list(itertools.product([0.0, 1.0], repeat=model.dim)))
    literal = sum(
        -(states @ (bag @ model.weight + bag.sum() * model.hidden_bias) + bag @ model.word_bias).exp().sum().log()
        for bag in map(counts, TEXTS)
    )
    assert_same(model, model.free_energy(rows_of(TEXTS)).sum(), literal)


def test_replicated_softmax_draws_words_from_its_conditional():
    model = prepared("replicated_softmax")
    model.hidden_bias.data.fill_(1)  # a long document then turns every hidden unit on
    drawn = model.reconstruct(rows_of([TEXTS[3] * 4_000])).ids
    expected = (model.weight.sum(1) + model.word_bias).softmax(0).detach()
    torch.testing.assert_close(counts(drawn.tolist()) / len(drawn), expected, rtol=0, atol=0.01)


def literal_negative_sampling(model, examples):
    """The weighted mean, over (input, word, weight), of Eq. 4 of Mikolov et al. with its expectation written out."""
    unigram = sum(map(counts, TEXTS))
    noise, total = unigram**0.75 / (unigram**0.75).sum(), 0
    for vector, word, weight in examples:
        logits = model.outputs.weight @ vector + torch.from_numpy(model.baselines)
        total -= weight * (logsigmoid(logits[word]) + model.negatives * noise @ logsigmoid(-logits))
    return total / sum(weight for *_, weight in examples)


MANY_NOISE_WORDS = ["noise_words=200000", "subsample=0.03"]


def test_pv_dbow():
    model = prepared("pv_dbow", *MANY_NOISE_WORDS)
    assert model.keep.min() < 1
    examples = [(model.paragraphs.weight[row], word, model.keep[word]) for row in ALL for word in TEXTS[row]]
    assert_same(model, model.loss(ALL)["loss"], literal_negative_sampling(model, examples))


def test_pv_dm():
    model, examples = prepared("pv_dm", "window=2", "position_share=1", *MANY_NOISE_WORDS), []
    for row, text in enumerate(TEXTS):
        for place, word in enumerate(text):
            near = text[max(place - 2, 0) : place] + text[place + 1 : place + 3]
            context = model.contexts.weight[near].mean(0) if near else 0
            examples.append((model.paragraphs.weight[row] + context, word, model.keep[word]))
    assert_same(model, model.loss(ALL)["loss"], literal_negative_sampling(model, examples))


def test_skipgram():
    model = prepared("skipgram", "window=1", "noise_words=200000", "subsample=1")
    pairs = [pair for text in TEXTS for side in (text, text[::-1]) for pair in itertools.pairwise(side)]
    examples = [(model.encoder.table.weight[centre], word, 1) for centre, word in pairs]
    assert_same(model, model.loss(np.arange(N_WORDS))["loss"], literal_negative_sampling(model, examples))


def test_the_fold_in_finds_the_minimum_of_a_documents_loss():
    model = prepared("pv_dbow", "fold_in_steps=30", "fold_in_noise=20000", "subsample=1", "prior=2")
    encoder = model.frozen_encoder()
    shift = torch.tensor(encoder.encode(model.documents)[3], requires_grad=True)
    examples = [(torch.from_numpy(encoder.weights["centre"]) + shift, word, 1) for word in TEXTS[3]]
    loss = len(examples) * literal_negative_sampling(model, examples) + model.prior / 2 * shift.square().sum()
    assert shift.norm() > 0.05
    assert torch.autograd.grad(loss, shift)[0].norm() < 0.01


def test_info_nce():
    model = prepared("contrastive", "full_weight_words=3")
    firsts, seconds = [[1, 2, 2], [3], [4, 5, 6, 7]], [[0, 1], [3, 8, 8], [1, 2, 4, 4, 5]]
    having = sum(counts(text) > 0 for text in TEXTS)
    importance = (torch.log((1 + len(TEXTS)) / (1 + having)) + 0.05) ** model.idf_power

    def vector(text):
        return sum((1 + np.log(text.count(w))) * importance[w] * model.encoder.table.weight[w] for w in set(text))

    def loss(text, answer, candidates):
        cosines = torch.stack([cosine_similarity(vector(text), vector(other), 0) for other in candidates])
        return -(cosines / model.temperature).log_softmax(0)[answer]

    both = [(loss(firsts[at], at, seconds) + loss(seconds[at], at, firsts)) / 2 for at in range(3)]
    literal = (2 * both[0] + both[1] + 3 * both[2]) / 6
    assert_same(model, model.info_nce(rows_of(firsts + seconds).counted()), literal)


def test_a_documents_two_views_add_up_to_it():
    model = prepared("contrastive", "span_share=0.5")
    first, second = np.split(model.views(rows_of(TEXTS * 10)).matrix(N_WORDS).toarray(), 2)
    assert first.any() and second.any()
    assert np.array_equal(first + second, [counts(text).numpy() for text in TEXTS * 10])


def test_lsi_spans_the_leading_singular_vectors():
    model = build(plain(compose(["model=lsi", "model.dim=2", "model.tf_idf=false"])), "model")
    model.prepare(training_set(TEXTS))
    left, values, _ = torch.linalg.svd(torch.stack([counts(text) for text in TEXTS]))
    np.testing.assert_allclose(
        abs(model.frozen_encoder().encode(model.documents)), abs(left * values)[:, :2], atol=1e-4
    )
