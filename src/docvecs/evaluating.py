"""Scoring a finished run again, on its own documents or on another corpus."""

from dataclasses import fields

from safetensors import SafetensorError
from safetensors.torch import load_file

from docvecs.config import Config, build, model_defaults
from docvecs.data.corpus import Corpus
from docvecs.data.saved import SavedDocuments
from docvecs.encoders.model import load
from docvecs.errors import DocvecsError
from docvecs.models.base import DocumentModel, LikelihoodModel
from docvecs.run_folder import RunFolder
from docvecs.scoring import conclude, make_callbacks, score
from docvecs.tracking import open_loggers


def evaluate(config: Config) -> tuple[RunFolder, dict[str, float]]:
    """The results go to a folder of their own, so the run stays as it was."""
    if config["run"] is None:
        raise DocvecsError("Name the run to score, as in run=runs/first.")
    run = RunFolder.open(config["run"])
    model, callbacks = restore(run), make_callbacks(config)
    corpus = build(config, "data") if config.get("data") else _own_documents(run)
    corpus.fixed_vocabulary = model.trained.vocabulary
    corpus.open()
    folder = RunFolder.claim(config, run.path / "evaluations", corpus.name)
    with folder.released_on_failure(), open_loggers(config, folder.path) as loggers:
        return folder, conclude(score(model, corpus, callbacks, loggers, folder), loggers, folder)


def restore(run: RunFolder) -> DocumentModel:
    """The run's model, ready to be scored."""
    trained, saved = load(run.path.absolute()), run.read("config.yaml")["model"]
    # The class comes from this release's config, never from the folder. Any will do to hold an encoder.
    settings = model_defaults(trained.name) or model_defaults("lsi")
    settings |= {key: saved[key] for key in settings.keys() & saved.keys() - {"_target_"}}
    model = build({"model": settings}, "model")
    model.trained, model.encoder = trained, trained.encoder
    if isinstance(model, LikelihoodModel):
        model.decoder = model.make_decoder()
        try:
            model.decoder.load_state_dict(load_file(run.decoder))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise DocvecsError(f"{run.decoder} is missing or damaged. Restore it or train again.") from error
    return model


def _own_documents(run: RunFolder) -> Corpus:
    saved = run.read("config.yaml")["data"]
    return SavedDocuments(path=run.documents.absolute(), **{field.name: saved[field.name] for field in fields(Corpus)})
