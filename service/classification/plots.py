"""Draw an evaluation."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from termweave.service.classification.labels import ABSTAINED
from termweave.service.storage.atomic import placing

_MOST_CLASSES = 30
_NAME = 32
# Labels are users' text: a dollar sign in one starts no formula.
_STYLE = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}


def write_plots(
    folder: Path, classes: pl.DataFrame, matrix: pl.DataFrame, top_n: pl.DataFrame, losses: list[dict[str, Any]]
) -> list[Path]:
    """Write confusion.png, top-n.png and, for a method with epochs, loss.png."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    drawings = {"confusion": partial(_confusion, classes, matrix), "top-n": partial(_top_n, top_n)}
    if losses:
        drawings["loss"] = partial(_losses, losses)
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, draw in drawings.items():
            with placing(folder / f"{name}.png") as draft:
                draw().savefig(draft, dpi=150)
    return [folder / f"{name}.png" for name in drawings]


def _confusion(classes: pl.DataFrame, matrix: pl.DataFrame) -> Figure:
    errors = pl.col("support") + pl.col("predicted") - 2 * pl.col("correct")
    worst = classes.sort(errors, "label", descending=[True, False]).head(_MOST_CLASSES)
    rows = sorted(worst["label"])
    columns = [*rows, *([ABSTAINED] if ABSTAINED in matrix["predicted"] else [])]
    side = 3.5 + 0.3 * len(rows)
    figure = Figure((side + 1.5, side), layout="constrained")
    axes, shares = figure.subplots(), np.zeros((len(rows), len(columns)))
    for true, predicted, documents, share in matrix.iter_rows():
        if true in rows and predicted in columns:
            y, x = rows.index(true), columns.index(predicted)
            shares[y, x] = share
            axes.text(x, y, documents, ha="center", va="center", size=7, color="white" if share > 0.55 else "black")
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, label="Share of the true class", format=PercentFormatter(1), shrink=0.6)
    axes.set_xticks(range(len(columns)), map(_short, columns), rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(rows)), map(_short, rows))
    count = classes.height
    title = f"The {len(rows)} most confused of {count} classes" if count > len(rows) else "Confusion matrix"
    axes.set(title=title, xlabel="Predicted", ylabel="True")
    return figure


def _top_n(curve: pl.DataFrame) -> Figure:
    figure = Figure((5.5, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(curve["n"], curve["accuracy"], marker="o", clip_on=False)
    for n, accuracy in curve.iter_rows():
        axes.annotate(
            f"{100 * accuracy:.1f}",
            (n, accuracy),
            (0, -14 if accuracy > 0.5 else 8),
            textcoords="offset points",
            ha="center",
            size=8,
        )
    axes.set(xlabel="n", ylabel="True class among the first n", xticks=curve["n"], ylim=(0, 1))
    axes.set_title("Top-n accuracy", pad=12)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _losses(losses: list[dict[str, Any]]) -> Figure:
    cycles = pl.DataFrame(losses).partition_by("cycle")
    figure = Figure((1.5 + 2.6 * len(cycles), 3.2), layout="constrained")
    for axes, cycle in zip(figure.subplots(1, len(cycles), squeeze=False)[0], cycles, strict=True):
        for name in ("training", "validation"):
            axes.plot(cycle["epoch"], cycle[name].cast(pl.Float64), marker="o", label=name)
        axes.set(title=cycle["cycle"][0].capitalize(), xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.axes[0].set_ylabel("Cross-entropy")
    figure.axes[0].legend(frameon=False)
    return figure


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _NAME else f"{name[: _NAME - 1]}…"
