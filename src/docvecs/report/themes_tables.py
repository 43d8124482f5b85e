"""Themes for a terminal, and each document's themes as a file."""

from pathlib import Path

import polars as pl

from docvecs.report.exports import disarmed
from docvecs.terminal.tabulation import table
from docvecs.themes.finding import Level, Theme, Themes


def terminal(themes: Themes, both_levels: bool) -> str:
    total = len(themes.labels)

    def row(number: int, theme: Theme, indent: str = "") -> list[str]:
        return [f"{indent}{number}", f"{theme.size:,}", f"{theme.size / total:.1%}", indent + theme.name]

    rows = []
    for number, theme in enumerate(themes.broad.themes if both_levels else themes.themes):
        rows.append(row(number, theme))
        rows += [
            row(at, each, "  ") for at, each in enumerate(themes.fine.themes) if both_levels and each.parent == number
        ]
    lines = [
        table(["theme", "documents", "share", "name"], rows, right=(1, 2)),
        "",
        f"Documents: {total:,}. Themes: {len(themes.broad.themes)} broad and {len(themes.fine.themes)} fine."
        + ("" if both_levels else f" These are the {themes.level} ones, and --all shows both."),
    ]
    if left_out := int((themes.labels < 0).sum()):
        lines.append(f"Without a known word, and so without a theme: {left_out:,}.")
    return "\n".join(lines)


def write_table(path: Path, suffix: str, ids: pl.DataFrame, themes: Themes) -> None:
    def named(column: str, name: str, level: Level) -> dict[str, pl.Series]:
        names = pl.Series([*(theme.name for theme in level.themes), None], dtype=pl.String)
        return {column: pl.Series(level.labels), name: names.gather(level.labels)}  # -1 takes the last

    frame = ids.with_columns(
        **named("theme", "name", getattr(themes, themes.level)),
        fit=pl.Series(themes.fit, nan_to_null=True),
        **named("broad", "broad_name", themes.broad),
        **named("fine", "fine_name", themes.fine),
    )
    with path.open("wb") as file:
        if suffix == ".parquet":
            frame.write_parquet(file)
        else:
            disarmed(frame).write_csv(file, float_precision=4)
