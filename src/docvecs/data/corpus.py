"""What all corpora share: the cached texts and token store, and the splits."""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from pytorch_lightning import LightningDataModule

from docvecs.data.batches import Chunks, TrainingBatches
from docvecs.data.cache import cache_root, cached, content_key, key_of
from docvecs.errors import DocvecsError
from docvecs.settings import check_settings
from docvecs.text.documents import Documents
from docvecs.text.rows import Rows, offsets_of
from docvecs.text.store import build_store, build_store_for, open_store
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary, WordLimits

CACHE_VERSION = 1  # raise it when shared code changes what is cached
MAX_VALIDATION_DOCS = 2_000
SCHEMA = pl.Schema({"id": pl.String(), "text": pl.String(), "labels": pl.List(pl.String), "split": pl.String()})


class Record(NamedTuple):
    id: str
    text: str
    labels: list[str]  # empty for an unlabelled document
    split: str  # "train" or "test"


def frames(records: Iterable[Record], size: int = 10_000) -> Iterator[pl.DataFrame]:
    stream = iter(records)
    while chunk := list(islice(stream, size)):
        yield pl.DataFrame(dict(zip(SCHEMA, zip(*chunk, strict=True), strict=True)), SCHEMA)


@dataclass(eq=False, kw_only=True)
class Corpus(LightningDataModule):
    """A subclass gives `sources` and `read`. Its own fields are taken to change what `read` yields."""

    name: str
    tokenizer: str
    max_words: int | None
    min_docs: int | None
    min_count: int
    val_fraction: float
    fit_on_test: bool  # learn from the test split's texts too, as the SAVAE paper does on IMDB

    def __post_init__(self) -> None:
        super().__init__()
        check_settings(self, "data", may_be_zero={"val_fraction"}, below_one={"val_fraction"})
        self.cache = cache_root()
        self.fixed_vocabulary: Vocabulary | None = None  # a trained model's, to score it on this corpus
        self.is_open = False

    def sources(self) -> list[Path]:
        """The files that `read` reads. Their content keys the cache."""
        raise NotImplementedError

    def read(self) -> Iterable[pl.DataFrame]:
        """The documents in frames of bounded size, with the columns of `SCHEMA`."""
        raise NotImplementedError

    def reading_settings(self) -> dict[str, Any]:
        shared = {field.name for field in fields(Corpus)}
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name not in shared}

    def open(self) -> None:
        """Read and tokenise, or find both in the cache."""
        if self.is_open:
            return
        data_key = key_of(content_key(self.sources()), self.reading_settings())
        # A corpus's own file is in the key, so that editing it never leaves stale texts behind.
        code_key = content_key([Path(inspect.getfile(type(self)))])
        texts = self.cache / f"texts-{key_of(CACHE_VERSION, data_key, code_key)}"
        self._parts = sorted(cached(texts, self._write_texts).glob("*.parquet"))
        self._find_splits()

        limits = WordLimits(self.max_words, self.min_docs, self.min_count)
        tokenizer, fixed = Tokenizer(self.tokenizer), self.fixed_vocabulary
        recipe = (fixed.tokenizer, fixed.words) if fixed else (tokenizer, asdict(limits), self.fit_on_test)

        def build(folder: Path) -> None:
            if fixed:
                build_store_for(fixed, self.text_parts(), folder)
            else:
                build_store(self.text_parts(), tokenizer, limits, self._is_fitted, folder)

        store = cached(self.cache / f"tokens-{key_of(texts.name, recipe)}", build)
        self.vocabulary, self.documents = open_store(store)
        #: Equal for two runs only if they saw the same texts, preprocessing and splits.
        self.fingerprint = key_of(data_key, self.tokenizer, self.vocabulary.words, self.val_fraction,
                                  self.fit_on_test)  # fmt: skip
        self.is_open = True

    def table(self) -> pl.LazyFrame:
        """Every document, in the order of `documents`, with the columns of `SCHEMA`."""
        return pl.scan_parquet(self._parts, glob=False, hive_partitioning=False)

    def text_parts(self) -> Iterator[pl.Series]:
        return (pl.read_parquet(part, columns=["text"], glob=False)["text"] for part in self._parts)

    def _write_texts(self, folder: Path) -> None:
        for number, frame in enumerate(frame for frame in self.read() if len(frame)):
            frame.select(list(SCHEMA)).cast(SCHEMA).write_parquet(
                folder / f"{number:07}.parquet", compression="lz4", statistics=False
            )
        if not any(folder.iterdir()):
            raise DocvecsError(f"The corpus {self.name} has no documents. Check its files.")

    def _find_splits(self) -> None:
        table = self.table().select(pl.col("labels").list.unique().list.sort(), "split").collect()
        labels = table["labels"].explode(empty_as_null=False)
        self.label_names: list[str] = labels.unique().sort().to_list()
        self.labels = Rows(
            labels.cast(pl.Enum(self.label_names)).to_physical().to_numpy().astype(np.int32),
            offsets_of(table["labels"].list.len().to_numpy()),
        )
        is_test = (table["split"] == "test").to_numpy()
        self._is_fitted = ~is_test | self.fit_on_test
        self.train_rows, self.test_rows = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        # The same for every seed, so that runs can be compared, and blind to labels.
        size = min(round(self.val_fraction * len(self.train_rows)), MAX_VALIDATION_DOCS)
        self.val_rows = np.sort(np.random.default_rng(0).permutation(self.train_rows)[:size])

    def training_documents(self, hold_out: bool) -> Documents:
        """What a model learns from. Documents with no known word have nothing to teach."""
        used = self._is_fitted & (self.documents.lengths > 0)
        if hold_out and used.sum() > used[self.val_rows].sum():
            used[self.val_rows] = False
        return self.documents.take(np.flatnonzero(used))

    def setup(self, stage: str) -> None:
        self.open()

    def train_dataloader(self) -> TrainingBatches:
        assert self.trainer is not None
        return TrainingBatches(self.trainer.lightning_module)

    def test_dataloader(self) -> Chunks:
        """Every document, because the test split is scored against the training split."""
        return Chunks(self.documents)
