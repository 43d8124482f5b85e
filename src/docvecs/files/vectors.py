"""Reading vectors by id, from the formats that `docvecs.files.writing` writes."""

from pathlib import Path

import numpy as np
import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.writing import WRITERS, written_paths

_FORM = "It needs an id and a vector of one length in each row, as `docvecs encode` writes them"


def vectors_by_id(path: Path, wanted: pl.Series) -> np.ndarray:
    """A float32 row for each wanted id. The file may hold others too, in any order."""
    if path.suffix.lower() not in WRITERS:
        raise DocvecsError(f"{path} is no file of vectors. Give one that ends in {', '.join(WRITERS)}.")
    for each in written_paths(path):
        if not each.is_file():
            raise DocvecsError(f"{each} does not exist. Check the path of the vectors.")
    try:
        ids, vectors = _read(path.absolute())
    except (pl.exceptions.PolarsError, ValueError, EOFError) as error:
        raise DocvecsError(f"Cannot read {path} ({str(error).splitlines()[0][:120]}). {_FORM}.") from error
    if vectors.ndim != 2 or len(vectors) != len(ids) or not vectors.shape[1]:
        raise DocvecsError(f"{path} has {len(ids):,} ids, and numbers of the shape {vectors.shape}. {_FORM}.")

    held = pl.DataFrame({"id": ids.cast(pl.String).fill_null("")}).with_row_index("row")
    found = pl.DataFrame({"id": wanted}).join(held, "id", "left", maintain_order="left")
    if len(missing := found.filter(pl.col("row").is_null())["id"]):
        raise DocvecsError(f"{path} has no vector for {some_of(missing)}. Its own ids are {some_of(held['id'])}.")
    if len(found) > len(wanted):
        raise DocvecsError(f"{path} has several vectors for {some_of(ids.filter(ids.is_duplicated()))}. Keep one each.")
    with np.errstate(over="ignore"):
        vectors = vectors[found["row"].to_numpy()].astype(np.float32, copy=False)
    if len(broken := wanted.filter(~np.isfinite(vectors).all(1))):
        raise DocvecsError(f"{path} has a missing, NaN or infinite number for {some_of(broken)}. Make them again.")
    return vectors


def some_of(ids: pl.Series) -> str:
    ids = ids.unique(maintain_order=True).cast(pl.String)
    named = ", ".join(repr(each) for each in ids.head(3).str.head(60)) or "none"
    return named + (f" and {len(ids) - 3:,} more" if len(ids) > 3 else "")


def _read(path: Path) -> tuple[pl.Series, np.ndarray]:
    suffix = path.suffix.lower()
    with written_paths(path)[-1].open("rb") as file:  # by name, polars would expand a *
        if suffix == ".npy":
            return pl.read_ndjson(file, schema={"id": pl.String})["id"], np.load(path).astype(np.float32, copy=False)
        if suffix in (".csv", ".tsv"):
            table = pl.read_csv(file, separator="," if suffix == ".csv" else "\t", infer_schema=False)
            return table["id"], table.drop("id").cast(pl.Float32).to_numpy()
        if suffix == ".jsonl":
            table = pl.read_ndjson(file, schema={"id": pl.String, "vector": pl.List(pl.Float32)})
        else:
            table = pl.read_parquet(file, columns=["id", "vector"])
    vectors = table["vector"].cast(pl.List(pl.Float32))
    return table["id"], vectors.list.to_array(int(vectors.list.len().max() or 1)).to_numpy()  # type: ignore[arg-type]
