"""Command-line values as users type them, put into Hydra's grammar."""

import os
import re
from collections.abc import Iterator

from docvecs.config.hydra_adapter import in_quotes

# Their values are text, whatever Hydra's grammar would make of them.
_TEXT_KEYS = re.compile(
    r"\+*(out|run|resume|model\.(start|teacher|source)|(model|data)\.\w*path|data\.(text|label|id|sheet|separator|label_separator))"
)
_LISTS = re.compile(r"\[[^][]*\](,\[[^][]*\])*")
_ITEM = re.compile(r"""'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[^][,\s'"](?:[^][,]*[^][,\s])?""")
_PLAIN = re.compile(r"""'(?:\\.|[^'])*'|"(?:\\.|[^"])*"|[^][,{}()\s'"](?:[^][,{}()]*[^][,{}()\s])?""")


def literal(text: str) -> str:
    """The text as a value in Hydra's grammar, with nothing in it interpreted."""
    return in_quotes(re.sub(r"(\\*)\$\{", r"\1\1\\${", text))


def quoted(argument: str, sweep: bool) -> str:
    key, _, value = argument.partition("=")
    if not value or _has_quotes(value):
        return argument
    if not _TEXT_KEYS.fullmatch(key):  # Hydra's grammar takes only ASCII without quotes
        return f"{key}=" + _PLAIN.sub(lambda part: part[0] if part[0].isascii() else _as_text(part[0]), value)
    if key.endswith("data.text") and _LISTS.fullmatch(value):
        return f"{key}=" + _ITEM.sub(lambda column: _as_text(column[0]), value)
    values = _split(value) if sweep and key != "out" and value != "," else [value]
    return f"{key}=" + ",".join(value if value == "null" else literal(value) for value in values)


def _has_quotes(value: str) -> bool:
    return len(value) > 1 and value[0] == value[-1] and value[0] in "'\""


def _as_text(value: str) -> str:
    return value if _has_quotes(value) else literal(value)


def _split(values: str) -> Iterator[str]:
    """At each comma that is not in the name of a file."""
    parts = values.split(",")
    while parts:
        joins = (",".join(parts[:length]) for length in range(len(parts), 1, -1))
        # os.path, because pathlib raises at a name that is too long, or that starts with ~ and is no user's.
        value = next((path for path in joins if os.path.exists(os.path.expanduser(path))), parts[0])  # noqa: PTH110, PTH111
        yield value
        del parts[: value.count(",") + 1]
