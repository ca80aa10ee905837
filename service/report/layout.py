"""Place a network's terms on a page so that no label covers another. The report and the explorer share it."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from termweave.service.analysis.network import Network
from termweave.service.compute.arrays import Floats, index_in

COLOURS = 8
"""The communities with the most terms drawn get colours 0 to 7. The rest, and any with one term, share colour 8."""
PADDING = (7, 4)
_FONTS = (12, 16)
_GAP = 8
_MARGIN = 6
_LONGEST_LABEL = 28
_STEP = 8
_ROUNDS = 60
_PATHS = 12


class Drawing(NamedTuple):
    """`nodes` gain a `label`, `font`, `colour` and the centre (`x`, `y`), `width` and `height` of a box."""

    nodes: pl.DataFrame
    edges: pl.DataFrame
    steps: pl.DataFrame
    """The `source` and `target` of each step of the paths."""
    legend: pl.DataFrame


def arrange(network: Network, width: int, height: int, paths: Iterable[Sequence[str]] = ()) -> Drawing:
    """Lay a network out inside `width` by `height` pixels. A term that finds no room is left out, the last first.

    The first few of an expansion's `paths` pull their terms together, which brings the seeds to the middle. More would
    hide the network behind a star. A node is shown by its `label` if it has one.
    """
    pairs = sorted({pair for path in islice(paths, _PATHS) for pair in pairwise(path) if pair[0] != pair[1]})
    steps = _among(pl.DataFrame(pairs, {"source": pl.String, "target": pl.String}, orient="row"), network.nodes)
    term = pl.col("label" if "label" in network.nodes else "term")
    weight = pl.col("documents").log1p()
    nodes = network.nodes.with_columns(
        label=pl.when(term.str.len_chars() > _LONGEST_LABEL)
        .then(term.str.head(_LONGEST_LABEL - 1) + "…")
        .otherwise(term),
        font=(_FONTS[0] + (_FONTS[1] - _FONTS[0]) * (weight - weight.min()) / (weight.max() - weight.min() + 1e-9))
        .round()
        .cast(pl.Int64),
    )
    fonts = nodes["font"].to_numpy()
    ems = np.array([sum(map(_advance, label)) for label in nodes["label"]])
    sizes = np.ceil(np.column_stack([ems * fonts, fonts])) + 2 * np.array(PADDING)
    page = np.array([width, height], float)
    centres = _settle(_fill(_stress(network, steps), page), sizes, page) if len(nodes) else sizes
    boxes = pl.DataFrame(np.hstack([centres.round(1), sizes]), ["x", "y", "width", "height"], orient="row")
    nodes = nodes.hstack(boxes).filter(pl.col("x").is_not_nan())
    legend = (
        nodes.group_by("community", name="community_name")
        .len("terms")
        .filter(pl.col("terms") > 1, pl.col("name").is_not_null())
        .sort("terms", "community", descending=[True, False])
        .head(COLOURS)
        .with_row_index("colour")
    )
    colour = pl.col("community").replace_strict(legend["community"], legend["colour"], default=COLOURS)
    return Drawing(nodes.with_columns(colour=colour), _among(network.edges, nodes), _among(steps, nodes), legend)


def _among(edges: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    drawn = nodes["term"].implode()
    return edges.filter(pl.col("source").is_in(drawn) & pl.col("target").is_in(drawn))


def _advance(character: str) -> float:
    """The most that a character of this kind measures in Arial, in ems."""
    if not character.isascii():
        return 1.0 if unicodedata.east_asian_width(character) in "WF" or character == "…" else 0.75
    return 0.34 if character in "fijlrt .-'" else 0.84 if character in "mw" else 0.56


def _stress(network: Network, steps: pl.DataFrame) -> Floats:
    """Return points whose distances follow the graph's, by stress majorisation (Gansner, Koren and North, 2004).

    An edge between communities is longer than one inside. Unconnected terms are a little further than the furthest.
    """
    terms, community = network.nodes["term"], network.nodes["community"].to_numpy()
    count = len(terms)
    if count == 1:
        return np.zeros((1, 2))
    sources, targets = (index_in(network.edges[end], terms) for end in ("source", "target"))
    lengths = np.zeros((count, count))
    lengths[sources, targets] = np.where(community[sources] == community[targets], 1, 1.6)
    lengths[index_in(steps["source"], terms), index_in(steps["target"], terms)] = 1.3
    wanted = shortest_path(lengths, directed=False)
    apart = np.isinf(wanted)
    wanted[apart] = 0.6 * wanted[~apart].max() + 2
    points = _classical(wanted)
    weights = np.divide(1, wanted**2, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / count)
    for _ in range(_ROUNDS):
        pulls = weights * wanted / (cdist(points, points) + 1e-9)
        points = inverse @ (pulls.sum(1, keepdims=True) * points - pulls @ points)
    return points


def _classical(distances: Floats) -> Floats:
    """Start from classical scaling. Its two axes come from orthogonal iteration: `eigh` stalls on a busy machine."""
    squares = distances**2
    products = -0.5 * (squares - squares.mean(0) - squares.mean(1, keepdims=True) + squares.mean())
    noise = np.random.default_rng(0).normal(0, 0.05, (len(distances), 2))
    axes = noise
    for _ in range(20):
        axes, scales = np.linalg.qr(products @ axes)
    # Terms with the same neighbours land on one point, from which majorisation alone would not part them.
    points: Floats = axes * np.sqrt(np.abs(scales.diagonal())) + noise
    return points


def _fill(points: Floats, page: Floats) -> Floats:
    """Stretch points over the page. Mixing in their ranks opens crowded places and draws outliers in."""
    points = points if page[0] >= page[1] else points[:, ::-1]
    ranks = (points.argsort(0).argsort(0) + 0.5) / len(points)
    spread = (points - points.min(0) + 1e-9) / (np.ptp(points, axis=0) + 2e-9)
    room = min(0.94, 0.3 + len(points) / 30)
    filled: Floats = (((ranks + spread) / 2 - 0.5) * room + 0.5) * page
    return filled


def _settle(wanted: Floats, sizes: Floats, page: Floats) -> Floats:
    """Give each box in turn the free point of a grid that is nearest to where it is `wanted`, or NaN if none is."""
    xs, ys = (np.arange(0, side, _STEP) for side in page)
    centres = np.full_like(wanted, np.nan)
    for at, (target, size) in enumerate(zip(wanted, sizes, strict=True)):
        room = (page - size) / 2 - _MARGIN
        across, down = (
            np.where(np.abs(grid - page[axis] / 2) <= room[axis], (grid - target[axis]) ** 2, np.inf)
            for axis, grid in enumerate((xs, ys))
        )
        costs, placed = across[:, None] + down, ~np.isnan(centres[:, 0])
        reach = (sizes[placed] + size) / 2 + _GAP
        blocked = np.ceil(np.hstack([centres[placed] - reach, centres[placed] + reach]) / _STEP).clip(0).astype(int)
        for left, top, right, bottom in blocked.tolist():
            costs[left:right, top:bottom] = np.inf
        column, row = np.unravel_index(costs.argmin(), costs.shape)
        if costs[column, row] < np.inf:
            centres[at] = xs[column], ys[row]
    return centres
