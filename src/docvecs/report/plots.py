"""The plots in a run's folder."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from docvecs.disk.atomic import atomic
from docvecs.runs.folder import RunFolder

_PLOTS = [  # file, the tables to look for, x, y
    ("precision_recall", ["test/curve", "val/curve"], "recall", "precision"),
    ("loss", ["history"], "epoch", "train/loss"),
]


def plot_run(folder: RunFolder) -> None:
    for name, sources, x, y in _PLOTS:
        tables = {source: table for source in sources if (table := folder.read_table(source)) is not None}
        if not tables:
            continue
        figure = Figure(figsize=(5.5, 4))
        figure.subplots_adjust(left=0.15, bottom=0.13, right=0.96, top=0.95)
        axes = figure.add_subplot(xlabel=x, ylabel=y)
        for source, table in tables.items():
            axes.plot(table[x], table[y], label=source.partition("/")[0])
        if x == "recall":
            axes.set(xscale="log", ylim=(0, 1))
            axes.xaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
            axes.legend(loc="lower left")
        (folder.path / "plots").mkdir(exist_ok=True)
        with atomic(folder.path / "plots" / f"{name}.png") as draft:
            figure.savefig(draft, format="png", dpi=120)
