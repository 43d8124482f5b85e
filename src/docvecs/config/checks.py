"""Checking the values that a config gives to a model or a corpus."""

import math
from collections.abc import Collection
from dataclasses import fields
from types import UnionType
from typing import Any, get_args, get_type_hints

from docvecs.errors import DocvecsError

_NAMES = {int: "a whole number", float: "a number", bool: "true or false", str: "text", type(None): "null"}


def check_settings(owner: Any, group: str, may_be_zero: Collection[str] = (), below_one: Collection[str] = ()) -> None:
    """Each plain field of the dataclass must have its annotated type, and numbers must be positive."""
    hints = get_type_hints(type(owner))
    for field in fields(owner):
        value, hint = getattr(owner, field.name), hints[field.name]
        types = get_args(hint) if isinstance(hint, UnionType) else (hint,)
        if hint == list[int]:
            if isinstance(value, list) and value and all(type(each) is int and each > 0 for each in value):
                continue
            wanted = "a list of one or more whole numbers above 0, such as [500,500]"
        elif not set(types) <= set(_NAMES):
            continue
        elif type(value) not in types and not (type(value) is int and float in types):
            wanted = " or ".join(_NAMES[kind] for kind in types)
        elif type(value) in (int, float):
            zero, top = field.name in may_be_zero, 1 if field.name in below_one else math.inf
            if 0 < value < top or (zero and value == 0):
                continue
            wanted = ("at least 0" if zero else "above 0") + (" and below 1" if top == 1 else "")
        else:
            continue
        raise DocvecsError(f"{group}.{field.name} must be {wanted}, not {value!r}.")
