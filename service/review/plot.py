"""Draw an evaluation."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from termweave.loaders.errors import InputError
from termweave.service.storage.atomic import placing

_TITLES = {"f1": "New-document F1", "precision": "Precision", "recall": "Recall", "accuracy_at_5": "Accuracy@5"}


def plot(summary: pl.DataFrame, seeds: pl.DataFrame, path: Path) -> None:
    """Save a panel for each measure: a bar for each method's mean, and a dot for each seed."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"A plot is saved as .png, .svg or .pdf, which {path.name} is not.")
    summary = summary.sort("f1", maintain_order=True)
    methods = summary["method"].to_list()
    figure = Figure(figsize=(11, 1.3 + 0.36 * len(methods)), layout="constrained")
    for axes, (measure, title) in zip(figure.subplots(1, len(_TITLES), sharey=True), _TITLES.items(), strict=True):
        axes.barh(range(len(methods)), summary[measure].fill_null(0), color="#9ecae1", height=0.7)
        for place, (method, mean) in enumerate(summary.select("method", measure).iter_rows()):
            values = seeds.filter(pl.col("method") == method)[measure].drop_nulls()
            if len(values) > 1:
                axes.plot(values, [place] * len(values), "o", color="#08519c", alpha=0.5, markersize=3.5)
            axes.text(1.05, place, "n/a" if mean is None else f"{mean:.2f}", va="center", fontsize=9)
        axes.set(title=title, xlim=(0, 1.22), xticks=[0, 0.5, 1])
        axes.set_yticks(range(len(methods)), [f"model {name}" if name.isdigit() else name for name in methods])
        axes.spines[["top", "right"]].set_visible(False)
    if summary["seeds"][0] > 1:
        figure.supxlabel(f"Bars and numbers: the mean of {summary['seeds'][0]} seeds. Dots: each seed.", fontsize=9)
    with placing(path) as draft:
        figure.savefig(draft, dpi=150)
