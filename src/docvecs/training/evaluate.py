"""Scoring a finished run again, on its own documents or on another corpus."""

from dataclasses import fields

from safetensors import SafetensorError
from safetensors.torch import load_file

from docvecs.config.composing import build, group_defaults
from docvecs.config.migration import outside_classes, saved_config
from docvecs.data.corpus import Corpus
from docvecs.data.saved import SavedDocuments
from docvecs.disk.privacy import as_private_as
from docvecs.errors import DocvecsError
from docvecs.inference.model import Model, load
from docvecs.models.base import DocumentModel, LikelihoodModel
from docvecs.runs.folder import RunFolder
from docvecs.runs.settings import Config
from docvecs.tracking import open_loggers
from docvecs.training.score import conclude, encode_corpus, make_callbacks, score


def evaluate(config: Config) -> tuple[RunFolder, dict[str, float]]:
    """The results go to a folder of their own, so the run stays as it was."""
    if config["run"] is None:
        raise DocvecsError("Name the run to score, as in run=runs/first.")
    run = RunFolder.open(config["run"])
    (model, trained), callbacks = restore(run), make_callbacks(config)
    corpus = build(config, "data") if config.get("data") else _own_documents(run)
    # Its nearest words are the model's, whichever corpus it is scored on.
    shareable = bool(run.record.get("public")) and (corpus.is_public or not config.get("data"))
    sources = corpus.private_sources() + (trained.sources if trained else [])
    folder = RunFolder.claim(config, run.path / "evaluations", corpus.name)
    with folder.released_on_failure(), as_private_as(sources, folder.path), folder.scratch() as scratch:
        corpus.open(scratch, trained.vocabulary if trained else None)
        with open_loggers(config, folder.path, shareable) as loggers:
            scored, metrics = encode_corpus(model, trained, corpus, config["test"])
            return folder, conclude(metrics | score(scored, callbacks, loggers, folder), loggers, folder)


def restore(run: RunFolder) -> tuple[DocumentModel, Model | None]:
    """The run's model, ready to be scored."""
    config = saved_config(run)
    if "model" in outside_classes(config):  # code that a folder names is not imported; any class can hold an encoder
        config["model"] = group_defaults("model", "lsi")
    model = build(config, "model")
    if not model.has_encoder:
        return model, None
    model.restore(trained := load(run.path.absolute()))
    if isinstance(model, LikelihoodModel):
        try:
            model.decoder.load_state_dict(load_file(run.decoder))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise DocvecsError(f"{run.decoder} is missing or damaged. Restore it or train again.") from error
    return model, trained


def _own_documents(run: RunFolder) -> Corpus:
    saved = saved_config(run)["data"]
    shared: Config = {field.name: saved.get(field.name) for field in fields(Corpus)}
    return SavedDocuments(run=run, **shared)
