"""A search collection in the layout of BEIR (Thakur et al., 2021): documents, queries and judgements."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from docvecs.data.corpus import MAX_VALIDATION_DOCS, Corpus
from docvecs.disk.digests import key_of
from docvecs.disk.paths import typed_path
from docvecs.errors import DocvecsError
from docvecs.terminal.progress import log

DOCUMENTS, QUERIES = "corpus.jsonl", "queries.jsonl"
JUDGEMENTS = {"val": ["qrels/dev.tsv", "qrels/train.tsv"], "test": ["qrels/test.tsv"]}  # the first that exists
_LAYOUT = f"BEIR's layout has {DOCUMENTS} and {QUERIES}, with _id and text, and qrels/test.tsv"


@dataclass(eq=False, kw_only=True)
class Beir(Corpus):
    path: str | None

    def __post_init__(self) -> None:
        if isinstance(self.path, int | float):  # a config gives a folder named 2024 as a number
            self.path = str(self.path)
        super().__post_init__()
        if not self.path:
            raise DocvecsError("data=beir needs a folder, as in data.path=scifact.")

    def _file(self, name: str) -> Path:
        return typed_path(str(self.path)).absolute() / name

    def _judgement_files(self) -> dict[str, Path]:
        found = {split: [path for path in map(self._file, JUDGEMENTS[split]) if path.is_file()] for split in JUDGEMENTS}
        return {split: paths[0] for split, paths in found.items() if paths}

    def sources(self) -> list[Path]:
        judgements = self._judgement_files().values() or map(self._file, JUDGEMENTS["test"])
        paths = [self._file(DOCUMENTS), self._file(QUERIES), *judgements]
        for path in paths:
            if not path.is_file():
                raise DocvecsError(f"{path} is missing. {_LAYOUT}.")
        return paths

    def read(self) -> Iterator[pl.DataFrame]:
        text = pl.concat_str("title", pl.lit(" "), "text").str.strip_chars()
        with self._lines(DOCUMENTS) as lines:
            documents = lines.select("id", text=text, labels=pl.lit([], pl.List(pl.String)), split=pl.lit("train"))
            yield from documents.collect_batches(chunk_size=10_000)

    def read_queries(self) -> pl.DataFrame:
        with self._lines(QUERIES) as lines:
            texts = lines.select("id", "text").collect()
        splits = {split: self._judged(path, texts) for split, path in self._judgement_files().items()}
        if "val" in splits and "test" in splits:
            splits["val"] = splits["val"].join(splits["test"], "id", "anti", maintain_order="left")
        if "val" not in splits or not len(splits["val"]):
            splits["val"] = self._titles()
        elif len(splits["val"]) > MAX_VALIDATION_DOCS:  # a sample that no library's version can change
            splits["val"] = splits["val"].sort(pl.Series(map(key_of, splits["val"]["id"]))).head(MAX_VALIDATION_DOCS)
        parts = [splits[split].with_columns(split=pl.lit(split)) for split in sorted(splits)]
        return pl.concat(parts, how="diagonal_relaxed")

    @contextmanager
    def _lines(self, name: str) -> Iterator[pl.LazyFrame]:
        schema = dict.fromkeys(["_id", "title", "text"], pl.String)
        with _naming(self._file(name)), self._file(name).open("rb") as file:  # by name, polars would expand a *
            lines = pl.scan_ndjson(file, schema=schema)
            _check(lines.select("_id", pl.col("text").is_not_null()).collect(engine="streaming"), self._file(name))
            yield lines.select(pl.col("title", "text").fill_null(""), id="_id")

    def _judged(self, path: Path, texts: pl.DataFrame) -> pl.DataFrame:
        pairs = _judgements(path)
        if len(unknown := pairs.join(texts, "id", "anti")):
            raise DocvecsError(f"{path} judges the query {unknown['id'][0]!r}, which {QUERIES} lacks.")
        documents = self.table().select(judged="id", document="text")
        found = pairs.lazy().join(documents, "judged", "semi").select(pl.len()).collect().item()
        if not found:
            raise DocvecsError(f"{DOCUMENTS} has none of the documents that {path} judges. Check their ids.")
        if found < len(pairs):
            log.warning(f"{len(pairs) - found:,} judgements in {path} are of missing documents, which no query finds.")
        # In some collections, such as ArguAna, a query is itself one of the documents, and must not find itself.
        own = texts.lazy().join(documents, left_on="id", right_on="judged")
        own = own.filter(pl.col("document").str.ends_with(pl.col("text").str.strip_chars()))
        own = own.join(pairs.lazy(), "id", "semi").select("id", judged="id", grades=pl.lit(-1, pl.Int32))
        pairs = pl.concat([pairs, own.collect()]).unique(["id", "judged"], keep="first").sort("judged")
        grouped = pairs.group_by("id").agg("judged", "grades")
        return texts.join(grouped, "id", maintain_order="left").with_columns(answer=pl.lit(None, pl.String))

    def _titles(self) -> pl.DataFrame:
        """Stand-ins for validation queries, so that no setting is ever chosen on the test queries."""
        title, text = pl.col("title").str.strip_chars(), pl.col("text").str.strip_chars()
        with self._lines(DOCUMENTS) as lines:
            chosen = lines.with_row_index("row").filter(pl.col("row").is_in(self.val_rows.tolist())).collect()
        titles = chosen.select(
            "id",
            text=title,
            judged=pl.concat_list("id"),
            grades=pl.lit([1], pl.List(pl.Int32)),
            answer=text.str.strip_prefix(title).str.strip_chars(),  # some texts begin with their title
        ).filter(pl.col("text") != "", pl.col("answer") != "")
        if len(titles):
            log.info(f"There are no validation queries, so {len(titles):,} titles search for their own texts instead.")
        return titles


def _judgements(path: Path) -> pl.DataFrame:
    with _naming(path):
        schema = dict.fromkeys(["id", "judged", "grades"], pl.String)
        lines = pl.read_csv(path, has_header=False, separator="\t", schema=schema, glob=False)
        lines = lines.filter(pl.any_horizontal(pl.all().is_not_null()))
        grades = pl.col("grades").str.strip_chars().cast(pl.Float64, strict=False)
        is_header = (pl.int_range(pl.len()) == 0) & grades.is_null()
        pairs = lines.filter(~is_header).with_columns(grades=grades)
    if not len(pairs) or pairs.null_count().sum_horizontal().item() or (pairs["grades"] % 1 != 0).any():
        raise DocvecsError(f"Each line of {path} needs a query's id, a document's id and a whole grade, between tabs.")
    return pairs.with_columns(pl.col("grades").clip(0).cast(pl.Int32)).unique(["id", "judged"], keep="last")


def _check(lines: pl.DataFrame, path: Path) -> None:
    ids, has_text = lines.get_columns()
    if not has_text.any():
        raise DocvecsError(f"{path} has no text. {_LAYOUT}.")
    if ids.null_count():
        raise DocvecsError(f"Line {ids.is_null().arg_max() + 1:,} of {path} has no _id. {_LAYOUT}.")  # type: ignore[operator]
    if len(repeated := ids.filter(ids.is_duplicated())):
        raise DocvecsError(f"{path} has the _id {repeated[0]!r} more than once. Give each line its own.")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise DocvecsError(f"Cannot read {path} ({str(error).splitlines()[0][:120]}). {_LAYOUT}.") from error
