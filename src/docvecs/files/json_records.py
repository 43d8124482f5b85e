"""JSON and JSON Lines. The standard library's parser is used because it can keep numbers as written."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import polars as pl

from docvecs.errors import DocvecsError
from docvecs.files.frames import SAMPLE_ROWS, Table, batches, strings
from docvecs.files.names import listed, matching
from docvecs.files.streams import TextFile, decoded, format_suffix, whole_file

Batch = list[dict[str, Any]]
Keys = tuple[str, ...]  # the way to a value through nested objects
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False).decode


def open_json(file: TextFile) -> Table:
    with file.open() as text:
        first, _, rest = text.read(1 << 20).lstrip().partition("\n")
    # By content, because either kind is often saved under the other's suffix.
    has_lines = first.rstrip().endswith("}") and rest.lstrip().startswith("{")
    if not first.startswith("[") and (has_lines or format_suffix(file.path.name) != ".json"):
        return _table(f"JSON Lines, {file.description}", lambda: _line_batches(file), file)
    records = [_record(value, "item", number) for number, value in enumerate(_array(file), 1)]
    return _table(f"JSON, {file.description}", lambda: batches(records, lambda _: 0), file)


def _parse(text: str, first_line: int) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1:,}, column {error.colno:,}"
        raise DocvecsError(f"it is not valid JSON at {place}: {error.msg.removesuffix(' at')}.") from None
    except RecursionError:
        raise DocvecsError("its JSON is nested too deeply. Save one flat object a document.") from None


def _record(value: Any, unit: str, number: int) -> dict[str, Any]:
    if isinstance(value, dict) or value is None or isinstance(value, str):
        return value if isinstance(value, dict) else {"text": value}
    raise DocvecsError(f'{unit} {number:,} is not a document. Each must be a string or an object like {{"text": "…"}}.')


def _line_batches(file: TextFile) -> Iterator[Batch]:
    lines = (line for line in enumerate(file.lines(), 1) if not line[1].isspace())
    for batch in batches(lines, lambda line: len(line[1])):
        yield [_record(_parse(line.rstrip(), number), "line", number) for number, line in batch]


def _array(file: TextFile) -> list[Any]:
    value = _parse(decoded(whole_file(file.path), file.options), 1)
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        lists = {key: items for key, items in value.items() if isinstance(items, list)}
        tables = [key for key, items in lists.items() if items and isinstance(items[0], dict)]
        if len(tables) == 1:  # {"data": [...], "page": 1}
            return lists[tables[0]]
        if len(tables) > 1:
            raise DocvecsError(f"it holds several lists: {listed(tables)}. Save one of them by itself.")
        if len(lists) == len(value) and len({len(items) for items in lists.values()}) == 1:  # by column
            return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    raise DocvecsError('it holds no list of documents. Save it as [{"text": "…"}, …] (in pandas, orient="records").')


def _table(description: str, read: Callable[[], Iterable[Batch]], file: TextFile) -> Table:
    paths: dict[str, Keys] = {}
    sample: Batch = []
    for batch in read():
        # A named key may be missing from the first records.
        for record in batch if sample or file.options.columns else batch[:SAMPLE_ROWS]:
            paths.update(_leaves(record))
        sample = sample or batch[:SAMPLE_ROWS]
        if all(matching(name, list(paths)) for name in file.options.columns):
            break

    def frame(batch: Batch, wanted: Iterable[str]) -> pl.DataFrame:
        return pl.DataFrame({name: _column(batch, paths[name]) for name in wanted})

    return Table(description, frame(sample, paths), lambda wanted: (frame(b, wanted) for b in read()))


def _leaves(record: dict[str, Any], above: Keys = ()) -> Iterator[tuple[str, Keys]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, key))
        else:
            yield ".".join((*above, key)), (*above, key)


def _column(batch: Batch, keys: Keys) -> pl.Series:
    values: list[Any] = batch
    for key in keys:
        values = [value.get(key) if type(value) is dict else None for value in values]
    if not (kinds := set(map(type, values))) & {list, dict}:
        return strings(list(map(_text, values)) if bool in kinds else values)
    lists = [value if isinstance(value, list) else [value] for value in values]
    return pl.Series([strings([_text(item) for item in items]) for items in lists], dtype=pl.List(pl.String))


def _text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
