"""Nearest neighbours among unit vectors, by Faiss, without comparing all pairs."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, offsets_of, tally
from termweave.service.compute.parallel import in_threads

_CELL = 400
_SPILL = 7
"""A row is entered in this many cells."""
_SAMPLE, _ITERATIONS = 25, 6
"""K-means learns from this many rows for each cell, in this many rounds."""
_FEW_CELLS = 1_000
"""Among more than this, a row's cells are found by a graph of their centres (HNSW)."""
_ROWS_AT_ONCE = 4_096


def nearest(vectors: Floats, count: int, *, wanted: Mask | None = None, exact_up_to: int = 4_000) -> Matrix:
    """Return rows by rows: the cosine of each row's `count` nearest others, for the `wanted` rows or all.

    Past `exact_up_to` rows, seeded k-means cuts the space into cells of about 400. A row is entered in the seven cells
    nearest to it, and compared with all that are entered in its own: an inverted file with spilling. A row of zeros has
    no neighbour, and is none.
    """
    import faiss  # noqa: F401  # Its BLAS must be loaded before it can be limited.

    size = len(vectors)
    vectors = np.ascontiguousarray(vectors, np.float32)
    is_placed = np.asarray(vectors.any(axis=1))
    is_asking = is_placed if wanted is None else is_placed & wanted
    rows = np.flatnonzero(is_placed)
    count = min(count, len(rows) - 1)
    if count < 1 or not is_asking.any():
        return csr_array((size, size), dtype=np.float32)
    targets = np.full((size, count), -1, np.int32)
    cosines = np.zeros((size, count), np.float32)

    def compare(meeting: tuple[Ints, Ints]) -> None:
        askers, others = meeting
        found, places = _knn(vectors[askers], vectors if len(others) == size else vectors[others], count + 1)
        met = np.where(places < 0, -1, others[places])
        # A row finds itself, unless enough others are just as near.
        kept = np.argsort(met == askers[:, None], axis=1, kind="stable")[:, :count]
        targets[askers] = np.take_along_axis(met, kept, axis=1)
        cosines[askers] = np.take_along_axis(found, kept, axis=1)

    # Each product runs on one thread, since sums split over threads round differently.
    with threadpool_limits(1):
        cells = _cells(vectors, rows) if len(rows) > max(exact_up_to, _CELL) else iter([(rows, rows)])
        meetings = ((askers, others) for own, others in cells for askers in _pieces(own[is_asking[own]]))
        for _ in in_threads(compare, meetings):
            pass
    is_found = targets >= 0
    offsets = offsets_of(is_found.sum(axis=1)).astype(np.int32)
    return csr_array((cosines[is_found], targets[is_found], offsets), shape=(size, size)).sorted_indices()


def _cells(vectors: Floats, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the rows whose own cell each one is, and all the rows that are entered in it."""
    import faiss

    count, dimensions = len(rows) // _CELL, vectors.shape[1]
    spill = min(_SPILL, count)
    centres = faiss.index_factory(dimensions, "Flat" if count <= _FEW_CELLS else "HNSW16", faiss.METRIC_INNER_PRODUCT)
    means = faiss.Clustering(dimensions, count)
    means.niter, means.spherical, means.seed, means.min_points_per_centroid = _ITERATIONS, True, 0, 1
    faiss.omp_set_num_threads(1)
    means.train(vectors[rows[:: _CELL // _SAMPLE]], centres)

    def nearest_cells(some: Ints) -> Ints:
        faiss.omp_set_num_threads(1)
        found = centres.search(vectors[some], spill)[1]
        return np.asarray(np.where(found < 0, found[:, :1], found), np.int32)

    cells = np.concatenate(list(in_threads(nearest_cells, _pieces(rows))))
    shape = count, len(vectors)
    own, entered = tally(cells[:, 0], rows, shape), tally(cells.ravel(), rows.repeat(spill), shape)
    return zip(*(np.split(members.indices, members.indptr[1:-1]) for members in (own, entered)), strict=True)


def _knn(queries: Floats, points: Floats, count: int) -> tuple[Floats, Ints]:
    """Return each query's highest products, and their points. Where the points run out, the place is -1."""
    import faiss

    faiss.omp_set_num_threads(1)  # This holds for the calling thread alone.
    products, places = faiss.knn(queries, points, count, faiss.METRIC_INNER_PRODUCT)
    return products, places.astype(np.int32)


def _pieces(rows: Ints) -> list[Ints]:
    return [rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE)]
