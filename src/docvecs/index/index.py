"""`docvecs.Index`: a folder with a model and documents, which can be searched and changed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from docvecs.disk.paths import typed_path
from docvecs.disk.privacy import as_private_as
from docvecs.errors import DocvecsError
from docvecs.index import database
from docvecs.index.changes import Changes, stored_documents
from docvecs.index.collection import Document, Id
from docvecs.index.loaded import Loaded
from docvecs.index.query import parse
from docvecs.index.ranking import Hit, like_query, rank
from docvecs.index.sketches import random_axes
from docvecs.index.snapshot import Memory, Snapshot
from docvecs.inference.model import Model, load
from docvecs.strings import repaired
from docvecs.text.inputs import text_lists
from docvecs.text.tokenizer import Tokenizer
from docvecs.threads import lazy

Place = str | os.PathLike[str]


class Index:
    """Holds nothing open, so it needs no closing, and threads and forked workers can share it."""

    def __init__(self, path: Place) -> None:
        if not is_index(given := typed_path(path)):
            cause = f"has no {database.FILE}" if given.exists() else "does not exist"
            raise DocvecsError(f"{given} {cause}. Give the folder of an index, or create one.")
        self.path = given.absolute()
        with database.reading(self.path) as stored:
            self._tokenizer = Tokenizer(database.setting(stored, "tokenizer").decode())
            self._dim = int(database.setting(stored, "dim"))
        self._memory: Memory | None = None
        self._loaded: Loaded | None = None

    def __reduce__(self) -> tuple[type["Index"], tuple[Path]]:
        return Index, (self.path,)

    @classmethod
    def open(cls, path: Place) -> "Index":
        return cls(path)

    @classmethod
    def create(cls, path: Place, model: Model, sources: Iterable[Path] = ()) -> "Index":
        """An empty index in a new folder, with a copy of the model. It is as private as that, and as `sources`."""
        with cls.building(path, model, sources) as index:
            return index

    @classmethod
    @contextmanager
    def building(cls, path: Place, model: Model, sources: Iterable[Path] = ()) -> Iterator["Index"]:
        """As `create`, but the index is a hidden draft until the block succeeds, so a failure leaves nothing."""
        from docvecs.disk.outputs import folder_draft  # a search would wait for the import of its lock

        if not isinstance(model, Model):
            raise DocvecsError(f"Expected a model, as docvecs.load gives it, but got a {type(model).__name__}.")
        folder = typed_path(path)
        if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
            way_out = "Open it with Index.open, or choose" if is_index(folder) else "Choose"
            raise DocvecsError(f"{folder} exists already. {way_out} a new folder.")
        sources = [*sources, *model.sources, folder]  # an empty folder that the user has closed stays closed
        with folder_draft(folder := folder.absolute()) as draft, as_private_as(sources, draft):
            model.save(draft / "model")
            settings = {"tokenizer": Tokenizer().kind, "dim": model.dim, "last_number": 0}
            database.create(draft, settings | {"axes": random_axes(model.dim).tobytes()})
            index = cls(draft)
            vars(index)["model"] = model
            yield index
        index.path = folder

    @lazy
    def model(self) -> Model:
        return load(self.path)

    @property
    def files(self) -> list[Path]:
        return [self.path / database.FILE, *sorted((self.path / "model").iterdir())]

    def __repr__(self) -> str:
        return f"<docvecs index {self.path}: {len(self):,} documents>"

    def __len__(self) -> int:
        with self.reading() as snapshot:
            return snapshot.statistics.count

    def add(
        self, texts: Iterable[Any], ids: Iterable[Id] | None = None, labels: Iterable[Any] | None = None
    ) -> list[Id]:
        """Add all of the texts, or on an error none. One whose id is in the index replaces that document.

        Each text may have a label, or a list of them. Without ids, texts get new numbers. Returns the ids.
        """
        strings = _strings(texts)
        names = [""] * len(strings) if ids is None else _one_each(_ids(ids), "ids", len(strings))
        tags = [[]] * len(strings) if labels is None else _one_each(_label_lists(labels), "labels", len(strings))
        documents = list(map(Document, names, strings, tags))
        with self.writing() as changes:
            changes.add(changes.numbered(documents) if ids is None else documents)
        return [document.id for document in documents]

    def remove(self, ids: Id | Iterable[Id]) -> int:
        """Remove the documents with these ids, and their texts from the files. Returns how many there were."""
        names = _ids([ids] if _is_one(ids) else ids)
        with self.writing() as changes:
            changes.remove(names)
        return changes.removed

    def search(
        self,
        queries: str | Iterable[str] | None = None,
        k: int = 10,
        *,
        like: Id | Iterable[Id] | None = None,
        by: str | None = None,
        labels: Any = None,
        exact: bool = False,
    ) -> Any:
        """A list of hits, best first, for each query or for each id in `like`. For a single one, just its list.

        `by` is "both", "words" or "meaning": by default both for queries, and meaning for `like`. With `labels`, only
        documents that have any of them are found. `exact` scores every document of a large index in full.
        """
        if (queries is None) == (like is None):
            raise DocvecsError("Give either queries, or like= with the ids of documents to start from.")
        if not isinstance(k, int | np.integer) or k < 1:
            raise DocvecsError(f"k must be a whole number above 0, not {k!r}.")
        asked: Any = queries if like is None else like
        each = [asked] if _is_one(asked) else asked
        parsed = [parse(text, self._tokenizer) for text in _strings(each)] if like is None else []
        starts = [] if like is None else _ids(each)
        wanted = None if labels is None else _labels(labels)
        by = by or ("both" if like is None else "meaning")
        with self._searching(exact) as snapshot:
            parsed += [like_query(snapshot, snapshot.find(id)) for id in starts]
            found: list[list[Hit]] = [
                answer.hits for answer in rank(snapshot, parsed, self._encode, int(k), by, wanted)
            ]
        return found[0] if _is_one(asked) else found

    def rebuild(self, path: Place, model: Model) -> "Index":
        """A new index with the same documents, under another model."""
        with Index.building(path, model, self.files) as index, index.writing() as changes:
            changes.add(self.stream())
        return index

    def stream(self) -> Iterator[Document]:
        """All of them, in one transaction, which holds up removals and forks until the last is read."""
        with self.reading() as snapshot:
            yield from stored_documents(snapshot.database, np.flatnonzero(snapshot.statistics.lengths >= 0))

    def _encode(self, texts: list[str]) -> np.ndarray:
        return self.model.encode_strings(texts)

    @contextmanager
    def reading(self, exact: bool = False) -> Iterator[Snapshot]:
        with database.reading(self.path) as stored:
            snapshot = Snapshot(stored, self._tokenizer, self._dim, self._memory, exact)
            self._memory = snapshot.memory
            yield snapshot

    @contextmanager
    def _searching(self, exact: bool) -> Iterator[Snapshot]:
        """Loading pays only if searches outnumber writes, so it waits for a second search of the same documents."""
        if (loaded := self._loaded) and database.is_current(self.path, loaded.memory.revision):
            yield loaded
            return
        earlier = self._memory
        with self.reading(exact) as snapshot:
            if snapshot.memory is not earlier or not Loaded.fits(snapshot):
                self._loaded = None
            elif not loaded or loaded.memory is not earlier:
                self._loaded = Loaded(snapshot)
            yield snapshot

    @contextmanager
    def writing(self) -> Iterator[Changes]:
        with database.writing(self.path) as stored:
            yield (changes := Changes(stored, self._tokenizer, self._encode))
            changes.finish()
        if changes.removed or changes.replaced:
            database.empty_log(self.path)


def is_index(path: Path) -> bool:
    return (path / database.FILE).is_file()


def _is_one(value: object) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _strings(texts: Iterable[Any]) -> list[str]:
    return [text if text.isascii() else repaired(text) for part in text_lists(texts) for text in part]


def _items(values: Any, what: str) -> Iterable[Any]:
    if _is_one(values):
        raise DocvecsError(f"Expected a list of {what}, one for each text, but got {values!r:.60}.")
    return values.to_pylist() if hasattr(values, "to_pylist") else values


def _ids(ids: Any) -> list[Id]:
    return list(map(_id, _items(ids, "ids")))


def _id(value: Any) -> Id:
    if isinstance(value, str):
        return repaired(value)
    if not isinstance(value, int | np.integer):
        raise DocvecsError(f"An id must be a string or a whole number, not {value!r:.60}.")
    return int(value) if abs(int(value)) < 2**63 else str(value)


def _label_lists(labels: Any) -> list[list[str]]:
    return list(map(_labels, _items(labels, "labels")))


def _labels(own: Any) -> list[str]:
    each = [own] if _is_one(own) else own
    return [repaired(str(label)) for label in each if label is not None and label == label]


def _one_each(values: list[Any], what: str, count: int) -> list[Any]:
    if len(values) != count:
        raise DocvecsError(f"There are {count:,} texts but {len(values):,} {what}. Give one for each text.")
    return values
