"""Nearest neighbours among unit vectors, without comparing all pairs."""

import warnings
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Floats, Ints, Matrix, offsets_of, tally
from termweave.service.compute.linear import unit
from termweave.service.compute.parallel import in_threads

_CELL = 400
_PROBES = 10
_COSINES_AT_ONCE = 1_000_000


def nearest(vectors: Floats, count: int, *, exact_up_to: int = _CELL * _PROBES) -> Matrix:
    """Return rows by rows: the cosine of each row's `count` nearest others.

    Past `exact_up_to` rows, seeded k-means cuts the space into cells of about 400, and a row is compared with the ten
    cells nearest to it. A row of zeros has no neighbour, and is none.
    """
    size, rows = len(vectors), np.flatnonzero(vectors.any(axis=1))
    count = min(count, len(rows) - 1)
    if count < 1:
        return csr_array((size, size), dtype=np.float32)
    # Each product runs on one thread, since sums split over threads round differently.
    with threadpool_limits(1):
        probes = _probes(vectors, rows) if len(rows) > exact_up_to else np.zeros((len(rows), 1), np.int32)
        best = _Best(vectors, vectors, count)
        homes = _members(rows, probes[:, 0], probes.max() + 1)
        # In one turn a row meets one cell, so the threads never write to the same row.
        for turn in probes.T:
            best.compare(zip(_members(rows, turn, len(homes)), homes, strict=True))
    found = best.cosines > -np.inf
    offsets = offsets_of(found.sum(axis=1)).astype(np.int32)
    return csr_array((best.cosines[found], best.targets[found], offsets), shape=(size, size)).sorted_indices()


class _Best:
    """For each query, the nearest of the points that it has been compared with. A row is never its own neighbour."""

    def __init__(self, queries: Floats, points: Floats, count: int) -> None:
        self._queries, self._points, self._count = queries, points, count
        self.targets = np.zeros((len(queries), count), np.int32)
        self.cosines = np.full((len(queries), count), -np.inf, np.float32)

    def compare(self, meetings: Iterable[tuple[Ints, Ints]]) -> None:
        """Compare some queries with some sorted points, for each pair of them. No query is in two."""
        pieces = (
            (piece, cell)
            for rows, cell in meetings
            if len(rows) and len(cell)
            for piece in np.array_split(rows, min(len(rows), -(-len(rows) * len(cell) // _COSINES_AT_ONCE)))
        )
        for _ in in_threads(lambda piece: self._compare(*piece), pieces):
            pass

    def _compare(self, rows: Ints, cell: Ints) -> None:
        whole = len(cell) == len(self._points)
        found, count = self._queries[rows] @ (self._points if whole else self._points[cell]).T, self._count
        if self._queries is self._points:
            places = np.searchsorted(cell, rows).clip(max=len(cell) - 1)
            own = np.flatnonzero(cell[places] == rows)
            found[own, places[own]] = -np.inf
        # Selecting among all the cosines costs more than computing them, so only those that could count are ranked.
        better = found > self.cosines[rows].min(axis=1, keepdims=True)
        if np.count_nonzero(better) > 2 * count * len(rows):
            better &= found >= np.partition(found, -count)[:, -count, None]
        askers, columns = np.divmod(np.flatnonzero(better), len(cell))
        starts = np.searchsorted(askers, np.arange(len(rows)))
        slots = count + np.arange(len(askers)) - starts[askers]
        shape = (len(rows), slots.max(initial=count) + 1)
        cosines, targets = np.full(shape, -np.inf, np.float32), np.zeros(shape, np.int32)
        cosines[:, :count], targets[:, :count] = self.cosines[rows], self.targets[rows]
        cosines[askers, slots], targets[askers, slots] = found[askers, columns], cell[columns]
        kept = np.argpartition(cosines, -count)[:, -count:] + shape[1] * np.arange(len(rows))[:, None]
        self.cosines[rows], self.targets[rows] = cosines.take(kept), targets.take(kept)


def _members(rows: Ints, cells: Ints, count: int) -> list[Ints]:
    members = tally(cells, rows, (count, rows[-1] + 1))
    return np.split(members.indices, members.indptr[1:-1])


def _probes(vectors: Floats, rows: Ints) -> Ints:
    """Return the cells nearest to each of `rows`, its own first."""
    from sklearn.cluster import KMeans

    cells = len(rows) // _CELL
    sample = vectors[rows[:: max(1, len(rows) // (30 * cells))]]
    with warnings.catch_warnings(action="ignore"):  # Fewer distinct points than cells only leaves some empty.
        centres = unit(KMeans(cells, init="random", n_init=1, max_iter=8, random_state=0).fit(sample).cluster_centers_)
    best = _Best(vectors, centres, min(_PROBES, cells))
    best.compare([(rows, np.arange(cells))])
    return np.take_along_axis(best.targets[rows], np.argsort(-best.cosines[rows]), axis=1)
