"""The results of `docvecs search`, for a terminal, as JSON, as a file and in TREC's run format."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docvecs.cli.arguments import show
from docvecs.errors import DocvecsError

if TYPE_CHECKING:
    from docvecs.index.ranking import Hit

SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".trec", ".run")
Hits = dict[str, list["Hit"]]  # by the query's id


def show_hits(hits: Hits, as_json: bool, with_queries: bool) -> None:
    records = []
    for query, rank, hit in _ranked(hits):
        snippet = {"snippet": hit.passage.text, "marks": hit.passage.marks} if as_json else {"snippet": hit.passage}
        asked = {"query": query, "rank": rank} if with_queries else {}
        records.append(asked | _record(hit) | {"labels": hit.labels} | snippet)
    columns = ["query", "rank", "score", "file", "row", "id", "snippet"]
    show(records, [name for name in columns if name in records[0]], as_json)


def write_hits(path: Path, hits: Hits) -> None:
    import polars as pl

    from docvecs.disk.outputs import output_draft
    from docvecs.report.exports import disarmed

    suffix = path.suffix.lower()
    with output_draft(path) as draft, draft.open("wb") as file:
        if suffix in (".trec", ".run"):
            file.write(trec_lines(hits).encode())
            return
        frame = pl.DataFrame(
            {"query": query, "rank": rank, **_record(hit), "snippet": str(hit.passage)}
            for query, rank, hit in _ranked(hits)
        )
        if suffix == ".parquet":
            frame.write_parquet(file)
        elif suffix == ".jsonl":
            frame.write_ndjson(file)
        else:
            disarmed(frame).write_csv(file, separator="," if suffix == ".csv" else "\t")


def trec_lines(hits: Hits) -> str:
    lines = []
    for query, rank, hit in _ranked(hits):
        for id in query, str(hit.id):
            if not id or " " in id or not id.isprintable():
                raise DocvecsError(f"TREC's format cannot hold the id {id[:60]!r}. Write to a .jsonl file instead.")
        lines.append(f"{query} Q0 {hit.id} {rank} {hit.score:.8f} docvecs\n")
    return "".join(lines)


def _ranked(hits: Hits) -> Iterator[tuple[str, int, "Hit"]]:
    return ((query, rank, hit) for query, own in hits.items() for rank, hit in enumerate(own, 1))


def _record(hit: "Hit") -> dict[str, Any]:
    return {"id": str(hit.id), "score": round(hit.score, 6), **hit.place}
