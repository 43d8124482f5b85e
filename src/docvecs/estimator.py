"""Any of the models as a scikit-learn transformer."""

import copy
import logging
import os
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
from omegaconf import DictConfig, OmegaConf
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from docvecs.callbacks.loss_log import LossLog
from docvecs.config.composing import build, choices, compose, plain, suggestion
from docvecs.config.devices import is_distributed
from docvecs.data.corpus import Corpus
from docvecs.errors import DocvecsError
from docvecs.runs.settings import Config, flatten
from docvecs.terminal.progress import log
from docvecs.text.inputs import text_series
from docvecs.training.fit import Loop, fit
from docvecs.training.trainer import check_trainer


class DocVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Learns document vectors from texts. Labels are ignored.

    `model`, `dim` and `trainer` default to those of train.py. `settings` are any of the model's, such as
    `epochs` or `skipgram__window`, and those of the vocabulary, such as `max_words` or `tokenizer`.
    """

    def __init__(
        self,
        model: str | None = None,
        dim: int | None = None,
        seed: int = 0,
        *,
        trainer: str | None = None,
        verbose: bool = False,
        **settings: Any,
    ) -> None:
        self.model, self.dim, self.seed, self.trainer, self.verbose = model, dim, seed, trainer, verbose
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        """Takes any name, because the model that must know it may be set later. `fit` checks them."""
        named = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._settings = self._settings | params
        return super().set_params(**named)

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        with self._fitted_on(X):
            return self

    def partial_fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Go on learning from more texts. Vectors from before stay comparable with those from now on."""
        if not hasattr(self, "model_"):
            return self.fit(X)
        if "start" not in self._config()["model"]:
            raise DocvecsError(f"{self.model_.name} cannot go on learning. Use the model adapted, or fit again.")
        with TemporaryDirectory(prefix="docvecs-") as folder:
            self.save(earlier := Path(folder, "earlier"))
            sources = self.model_.sources
            with self._fitted_on(X, start=str(earlier)):
                self.model_.sources = sources
        return self

    def fit_transform(self, X: Iterable[Any], y: object = None) -> np.ndarray:
        with self._fitted_on(X) as corpus:  # X may be a generator, which can be read only once
            return self.model_.encode(chain.from_iterable(corpus.text_parts()))

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.encode(X)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a new folder, for `docvecs.load` and the commands."""
        check_is_fitted(self)
        self.model_.save(folder)

    @contextmanager
    def _fitted_on(self, X: Iterable[Any], **model_settings: Any) -> Iterator[Corpus]:
        """The texts stream to a temporary folder, which lasts as long as the block."""
        config = self._config()
        config["model"] |= model_settings
        if is_distributed(config["trainer"]):  # Lightning would start the calling program again for each process
            raise DocvecsError("DocVectorizer fits in one process. For several, use: docvecs train trainer=ddp")
        check_trainer(config["trainer"])
        model, texts = build(config, "model"), text_series(X)
        if not model.has_encoder:
            raise DocvecsError(
                f"{model.name} only scores vectors from elsewhere, and learns nothing. Choose another model."
            )
        if (first := next(texts, None)) is None:
            raise DocvecsError("There are no texts to learn from. A generator can be read only once.")
        corpus = build({"data": config["data"] | {"batches": chain([first], texts)}}, "data")
        with TemporaryDirectory(prefix="docvecs-", ignore_cleanup_errors=True) as folder:
            with _progress_shown() if self.verbose else nullcontext(), _signals_kept():
                corpus.open(Path(folder))
                trained = fit(model, corpus, Loop(Path(folder), config["trainer"], [LossLog()] if self.verbose else []))
            assert trained is not None
            trained.sources = model.sources  # so that `save` is as private as what it started from
            self.model_, self._n_features_out = trained, trained.dim
            yield corpus

    def _config(self) -> Config:
        groups = {"model": self.model, "trainer": self.trainer}
        for group, name in groups.items():
            if name is not None and name not in choices(group):
                raise DocvecsError(f"There is no {group} {name!r}. {suggestion(str(name), choices(group))}")
        config = copy.deepcopy(_defaults(*(f"{group}={name}" for group, name in groups.items() if name)))
        keys = {
            key.replace(".", "__"): f"{group}.{key}"
            for group in ("data", "model")
            for key in flatten(plain(config[group]))
            if key.rpartition(".")[2] not in ("name", "_target_", "fit_on_test", "hold_out")
        } | {"seed": "seed"}
        given = {"seed": self.seed, **({} if self.dim is None else {"dim": self.dim}), **self._settings}
        for name, value in given.items():
            if name not in keys:
                raise DocvecsError(f"{config.model.name} has no setting {name!r}. {suggestion(name, keys)}")
            OmegaConf.update(config, keys[name], _plain_value(name, value))
        return plain(config)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


@cache
def _defaults(*overrides: str) -> DictConfig:
    """The settings that `data=files` trains with, without those for reading files."""
    config = compose(["data=files", "logger=none", "callbacks=none", *overrides])
    shared = {field.name: config.data[field.name] for field in fields(Corpus)}
    config.data = shared | {"_target_": "docvecs.data.texts.Texts", "name": "texts"}
    return config


def _plain_value(name: str, value: Any) -> Any:
    """Parameter searches give NumPy's numbers, and a config takes only Python's."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple):
        return [_plain_value(name, item) for item in value]
    if not isinstance(value, str | int | float | None):
        raise DocvecsError(f"{name} must be a number, text, a list or None, not a {type(value).__name__}.")
    return value


@contextmanager
def _progress_shown() -> Iterator[None]:
    level = log.level
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def _signals_kept() -> Iterator[None]:
    """Lightning turns Ctrl-C into an exit, and SIGTERM into an exit with the status of success."""
    try:
        yield
    except SystemExit as stop:
        if isinstance(stop.__context__, KeyboardInterrupt):
            raise stop.__context__ from None
        raise SystemExit(128 + signal.SIGTERM if stop.code is None else stop.code) from None
