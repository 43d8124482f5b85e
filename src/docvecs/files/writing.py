"""Streaming vectors and their ids to a file."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from docvecs.disk.outputs import check_output, output_draft
from docvecs.errors import DocvecsError

Batches = Iterable[tuple[pl.Series, np.ndarray]]

# A spreadsheet that expects another separator starts a new cell at each one of those.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]|[;,\t]\s*="
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def written_paths(path: Path) -> list[Path]:
    """The output, and for a .npy the file of its ids."""
    return [path, path.with_suffix(".ids.jsonl")] if path.suffix.lower() == ".npy" else [path]


def write_vectors(path: Path, batches: Batches, dim: int) -> int:
    """Write (ids, vectors) in the format of the path's suffix, and return the number of rows."""
    check_output(path, WRITERS)
    rows = 0

    def frames() -> Iterator[pl.DataFrame]:
        nonlocal rows
        schema = pl.Schema({"id": pl.String(), "vector": pl.Array(pl.Float32, dim)})
        yield schema.to_frame()  # so that a file without rows still has its columns
        for ids, vectors in batches:
            rows += len(ids)
            yield pl.DataFrame({"id": ids, "vector": np.ascontiguousarray(vectors, np.float32)}, schema)

    with output_draft(path) as draft:
        WRITERS[path.suffix.lower()](frames(), draft, path)
    return rows


def _parquet(frames: Iterator[pl.DataFrame], draft: Path, path: Path) -> None:
    # polars cannot append to Parquet, and would pull the batches from threads of its own.
    parts = []
    for number, frame in enumerate(frames):
        parts.append(draft.with_name(f"{number}.arrow"))
        frame.write_ipc(parts[-1])
    with draft.open("wb") as file:
        pl.scan_ipc(parts, glob=False, hive_partitioning=False).sink_parquet(
            file, compression="lz4", statistics=False, row_group_size=20_000
        )


def _npy(frames: Iterator[pl.DataFrame], draft: Path, path: Path) -> None:
    with output_draft(written_paths(path)[1]) as ids_draft, ids_draft.open("wb") as ids, draft.open("wb") as file:
        rows, dim = next(frames)["vector"].to_numpy().shape
        header = {"descr": np.dtype(np.float32).str, "fortran_order": False}
        np.lib.format.write_array_header_1_0(file, header | {"shape": (rows, dim)})
        for frame in frames:
            frame.select("id").write_ndjson(ids)
            file.write(frame["vector"].to_numpy().tobytes())
            rows += len(frame)
        file.seek(0)  # NumPy pads the header so that the number of rows can grow in place
        np.lib.format.write_array_header_1_0(file, header | {"shape": (rows, dim)})


def _delimited(frames: Iterator[pl.DataFrame], draft: Path, path: Path, separator: str) -> None:
    with draft.open("wb") as file:
        for number, frame in enumerate(frames):
            ids, vectors = frame["id"], frame["vector"].to_numpy()
            if len(formulas := ids.filter(ids.str.contains(_FORMULA) & ~ids.str.contains(_NUMBER))):
                raise DocvecsError(
                    f"Cannot write {path}: a spreadsheet would run the id {formulas[0][:60]!r} as a formula, "
                    "and escaping would change it. Write to .parquet instead."
                )
            table = pl.from_numpy(vectors, [f"v{index}" for index in range(vectors.shape[1])], orient="row")
            table.insert_column(0, ids).write_csv(file, separator=separator, include_header=number == 0)


def _jsonl(frames: Iterator[pl.DataFrame], draft: Path, path: Path) -> None:
    with draft.open("wb") as file:
        for frame in frames:
            frame.write_ndjson(file)


WRITERS: dict[str, Callable[[Iterator[pl.DataFrame], Path, Path], None]] = {
    ".parquet": _parquet,
    ".npy": _npy,
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".jsonl": _jsonl,
}
