"""Printing a benchmark's figures and judging its targets."""

import sys


def table(header, rows):
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def judge(targets):
    """Print (what, figure, "<=" or ">=", bound) for each target, and exit non-zero if any is missed."""
    rows = [
        [what, f"{figure:.4g}", f"{sign} {bound:.4g}", "met" if met else "MISSED"]
        for what, figure, sign, bound in targets
        for met in [{"<=": figure <= bound, ">=": figure >= bound}[sign]]
    ]
    print("\n" + table(["target", "figure", "bound", "result"], rows))
    sys.exit(any(row[-1] == "MISSED" for row in rows))
