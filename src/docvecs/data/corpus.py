"""What all corpora share: the cached texts and token store, and the splits."""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl
from pytorch_lightning import LightningDataModule

from docvecs.config.checks import check_settings
from docvecs.data.cache import cache_root, cached
from docvecs.data.training_set import TrainingSet
from docvecs.disk.digests import file_digest, key_of
from docvecs.errors import DocvecsError
from docvecs.runs.identity import content_digest, fingerprint
from docvecs.terminal.progress import log
from docvecs.text.rows import Rows, offsets_of
from docvecs.text.store import build_store, build_store_for, open_store
from docvecs.text.tokenizer import Tokenizer
from docvecs.text.vocabulary import Vocabulary, WordLimits

CACHE_VERSION = 3  # raise it when shared code changes what is cached
MAX_VALIDATION_DOCS = 2_000
MAX_CLASSES = 500
SCHEMA = pl.Schema({"id": pl.String(), "text": pl.String(), "labels": pl.List(pl.String), "split": pl.String()})
QUERY_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "text": pl.String(),
        "split": pl.String(),  # "val" or "test"
        "judged": pl.List(pl.String),  # ids of documents
        "grades": pl.List(pl.Int32),  # one for each of those: above 0 is relevant, below 0 is not to be ranked
        "answer": pl.String(),  # if the query was cut out of its one judged document, the rest of that
    }
)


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
    hold_out: bool | None  # keep the validation part out of the fit; None is false, unless a sweep decides otherwise
    fit_on_test: bool  # learn from the test split's texts too, as the SAVAE paper does on IMDB

    #: Only a public corpus is kept in the user's cache, and has its words and labels sent to a dashboard.
    is_public: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__init__()
        check_settings(self, "data", may_be_zero={"val_fraction"}, below_one={"val_fraction"})

    def sources(self) -> list[Path]:
        """The files that `read` reads. Their content keys the cache."""
        raise NotImplementedError

    def private_sources(self) -> list[Path]:
        """Those that a run must be no more readable than."""
        return [] if self.is_public else self.sources()

    def read(self) -> Iterable[pl.DataFrame]:
        """The documents in frames of bounded size, with the columns of `SCHEMA`."""
        raise NotImplementedError

    def read_queries(self) -> pl.DataFrame:
        """Queries for the training documents, in `QUERY_SCHEMA`. They are only scored, and never learnt from."""
        return QUERY_SCHEMA.to_frame()

    def record(self) -> dict[str, Any]:
        """What a run should remember of how the corpus was read, for its run.json."""
        return {}

    def open(self, scratch: Path, vocabulary: Vocabulary | None = None) -> None:
        """Read and tokenise, with a trained model's vocabulary if one is given, or find both done already.

        A private corpus is kept in `scratch`, and so is a public one if the user's cache cannot be written.
        """
        self.places = [cache_root(), scratch] if self.is_public else [scratch]
        self.digests = {str(path.absolute()): file_digest(path) for path in self.sources()}
        shared = {field.name for field in fields(Corpus)}
        own = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in shared}
        # A corpus's own file is in the key, so that editing it never leaves stale texts behind.
        code = file_digest(Path(inspect.getfile(type(self))))
        names = [Path(path).name for path in self.digests]
        key = key_of(CACHE_VERSION, names, list(self.digests.values()), own, code)
        texts = cached(f"texts-{key}", self.places, self._write_texts)
        self._parts = sorted(texts.glob("*.parquet"))
        self.content = (texts / "content").read_text()
        self._find_splits()
        self.queries = self.read_queries().select(list(QUERY_SCHEMA)).cast(QUERY_SCHEMA)
        if len(self.queries):
            self.content = key_of(self.content, self.queries.rows())

        limits, tokenizer = WordLimits(self.max_words, self.min_docs, self.min_count), Tokenizer(self.tokenizer)
        fitted = self.fit_on_test, self.hold_out and self.val_fraction
        recipe = (vocabulary.tokenizer, vocabulary.words) if vocabulary else (tokenizer, asdict(limits), fitted)

        def build(folder: Path) -> None:
            if vocabulary:
                build_store_for(vocabulary, self.text_parts(), folder)
            else:
                build_store(self.text_parts(), tokenizer, limits, self._is_fitted, folder)

        self.vocabulary, self.documents = open_store(cached(f"tokens-{key_of(key, recipe)}", self.places, build))
        self.fingerprint = fingerprint(self.content, self.vocabulary.words, vars(self))

    def table(self) -> pl.LazyFrame:
        """Every document, in the order of `documents`, with the columns of `SCHEMA`."""
        return pl.scan_parquet(self._parts, glob=False, hive_partitioning=False)

    def text_parts(self) -> Iterator[pl.Series]:
        return (pl.read_parquet(part, columns=["text"], glob=False)["text"] for part in self._parts)

    def texts(self, rows: np.ndarray) -> Iterator[list[str]]:
        """The texts of these ascending rows, in parts of bounded size."""
        first = 0
        for part in self.text_parts():
            start, stop = rows.searchsorted([first, first + len(part)])
            if start < stop:
                yield part.gather(rows[start:stop] - first).to_list()
            first += len(part)

    def _write_texts(self, folder: Path) -> None:
        for number, frame in enumerate(frame for frame in self.read() if len(frame)):
            frame.select(list(SCHEMA)).cast(SCHEMA).write_parquet(
                folder / f"{number:07}.parquet", compression="lz4", statistics=False
            )
        if not any(folder.iterdir()):
            raise DocvecsError(f"The corpus {self.name} has no documents. Check its files.")
        self._parts = sorted(folder.iterdir())
        (folder / "content").write_text(content_digest(self.table()))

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
        if self.hold_out:
            self._is_fitted[self.val_rows] = False

    @cached_property
    def classes(self) -> Rows:
        """The commonest labels alone, for the scores whose cost is that of documents times labels."""
        if len(self.label_names) <= MAX_CLASSES:
            return self.labels
        counts = np.bincount(self.labels.take(self.train_rows).ids, minlength=len(self.label_names))
        classes = self.labels.keep(np.isin(self.labels.ids, np.argsort(-counts, kind="stable")[:MAX_CLASSES]))
        are_enough = 2 * np.count_nonzero(classes.lengths) >= np.count_nonzero(self.labels.lengths)
        outcome = "use only these" if are_enough else "are left out"
        log.info(
            f"Of {len(counts):,} labels, the commonest {MAX_CLASSES} are on {np.count_nonzero(classes.lengths):,} "
            f"documents. Accuracy, five-shot and the scores of clusters {outcome}."
        )
        return classes if are_enough else classes.keep(classes.ids < 0)

    def grades(self, queries: pl.DataFrame) -> Rows:
        """For some of `self.queries`: the places of their judged documents among `train_rows`, or -1, with grades."""
        places = self.table().filter(split="train").select(judged="id").with_row_index("place")
        places = places.unique("judged", keep="first")
        pairs = queries.lazy().select("judged", "grades").explode("judged", "grades", empty_as_null=False)
        found = pairs.join(places, "judged", "left", maintain_order="left").collect()
        offsets = offsets_of(queries["judged"].list.len().to_numpy())
        return Rows(found["place"].cast(pl.Int32).fill_null(-1).to_numpy(), offsets).weighted(
            found["grades"].to_numpy()
        )

    def training_set(self, hold_out: bool) -> TrainingSet:
        """What a model learns from. Documents with no known word have nothing to teach."""
        used = self._is_fitted & (self.documents.lengths > 0)
        if hold_out and used.sum() > used[self.val_rows].sum():
            used[self.val_rows] = False
        rows = np.flatnonzero(used)

        def texts(chosen: np.ndarray) -> list[str]:
            return [*chain.from_iterable(self.texts(rows[chosen]))]

        return TrainingSet(self.documents.take(rows), self.vocabulary, texts, self.documents.take(self.val_rows))
