"""Nearest neighbours among unit vectors, in time linear in their number."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from termweave.service.arrays import Floats, Ints, tally
from termweave.service.graph.vectors import unit

_CELL = 400
_PROBES = 10
_ROWS = 512


def nearest(vectors: Floats, count: int, *, exact_up_to: int = _CELL * _PROBES) -> pl.DataFrame:
    """Return each row's `count` nearest others by cosine, as sorted `source`, `target` and `similarity`.

    Past `exact_up_to` rows, seeded k-means cuts the space into cells of about 400, and a row is compared with the ten
    cells nearest to it.
    """
    count = min(count, len(vectors) - 1)
    if count < 1:
        return pl.DataFrame(schema={"source": pl.Int64, "target": pl.Int64, "similarity": pl.Float64})
    # Each product runs on one thread, since sums split over threads round differently.
    with threadpool_limits(1), ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        probes = _probes(vectors) if len(vectors) > exact_up_to else np.zeros((len(vectors), 1), np.int32)
        shape = (int(probes.max()) + 1, len(vectors))
        members = tally(probes[:, 0], np.arange(len(vectors)), shape)
        askers = tally(probes.ravel(), np.arange(len(vectors)).repeat(probes.shape[1]), shape)
        targets, cosines = (
            np.zeros((len(vectors), count), np.int32),
            np.full((len(vectors), count), -np.inf, np.float32),
        )

        def compare(rows: Ints, cell: Ints, candidates: Floats) -> None:
            found = vectors[rows] @ candidates.T
            found[rows[:, None] == cell] = -np.inf
            found = np.hstack([cosines[rows], found])
            best = np.argpartition(found, -count)[:, -count:]
            earlier = np.take_along_axis(targets[rows], np.minimum(best, count - 1), axis=1)
            targets[rows] = np.where(best < count, earlier, cell[np.maximum(best - count, 0)])
            cosines[rows] = np.take_along_axis(found, best, axis=1)

        for number in np.flatnonzero(np.diff(members.indptr)):
            cell, rows = members[[number]].indices, askers[[number]].indices
            pieces = np.array_split(rows, -(-len(rows) // _ROWS))
            list(threads.map(compare, pieces, [cell] * len(pieces), [vectors[cell]] * len(pieces)))
    sources = np.arange(len(vectors)).repeat(count)
    table = pl.DataFrame({"source": sources, "target": targets.ravel(), "similarity": cosines.ravel().astype(float)})
    return (
        table.filter(pl.col("similarity").is_finite())
        .with_columns(pl.col("similarity").round(6))
        .sort("source", "target")
    )


def _probes(vectors: Floats) -> Ints:
    """Return the cells nearest to each row, its own first."""
    from sklearn.cluster import KMeans

    cells = len(vectors) // _CELL
    sample = vectors[:: max(1, len(vectors) // (30 * cells))]
    with warnings.catch_warnings(action="ignore"):  # Fewer distinct points than cells only leaves some empty.
        centres = unit(KMeans(cells, init="random", n_init=1, max_iter=8, random_state=0).fit(sample).cluster_centers_)
    starts = range(0, len(vectors), _ROWS)
    return np.vstack([np.argsort(-vectors[at : at + _ROWS] @ centres.T)[:, :_PROBES].astype(np.int32) for at in starts])
