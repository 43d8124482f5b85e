"""Tables for the terminal."""

import io
from collections.abc import Collection, Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from docvecs.strings import printable


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> str:
    """A line for each row, never wrapped or cut. The columns numbered in `right` are aligned to the right."""
    columns = (
        Column(Text(printable(name)), justify="right" if at in right else "left") for at, name in enumerate(header)
    )
    laid_out = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        laid_out.add_row(*(Text(printable(cell)) for cell in row))
    Console(file=(lines := io.StringIO()), width=1 << 30, color_system=None, force_jupyter=False).print(laid_out)
    return "\n".join(line.rstrip() for line in lines.getvalue().splitlines())
