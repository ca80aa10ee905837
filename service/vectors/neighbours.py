"""Nearest neighbours among unit vectors, by Faiss, without comparing all pairs."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, offsets_of
from termweave.service.compute.parallel import in_threads

_CELL = 200
_SAMPLE = 25
"""K-means learns from this many rows for each cell."""
_ROWS_AT_ONCE = 2_048


class _Effort(NamedTuple):
    """How hard to look."""

    centres: str
    """How Faiss finds a row's cells: among all the centres, or through a graph of them."""
    iterations: int
    """Of k-means."""
    probes: int
    """The cells that a row is compared with."""
    most_compared: int
    """Once a row has met this many others, it visits no further cell. 0 is no limit."""


_THOROUGH, _QUICK = _Effort("", 8, 14, 0), _Effort("_HNSW16", 4, 8, 2_000)
_QUICK_PAST = 150_000
"""Rows."""

_Search: TypeAlias = Callable[[Ints], tuple[Floats, Ints]]
"""Gives the highest cosines of some rows, and whose they are; -1 where too few were met."""


def nearest(vectors: Floats, count: int, *, wanted: Mask | None = None, exact_up_to: int = 4_000) -> Matrix:
    """Return rows by rows: the cosine of each row's `count` nearest others, for the `wanted` rows or all.

    Past `exact_up_to` rows, seeded k-means cuts the space into cells of about 200, and a row is compared with the 14
    cells nearest to it, in half precision; past 150,000 rows, with 8. A row of zeros has no neighbour, and is none.
    """
    import faiss

    size = len(vectors)
    vectors = np.ascontiguousarray(vectors, np.float32)
    rows = np.flatnonzero(vectors.any(axis=1))
    askers = rows if wanted is None else rows[wanted[rows]]
    count = min(count, len(rows) - 1)
    if count < 1 or not len(askers):
        return csr_array((size, size), dtype=np.float32)
    targets = np.full((size, count), -1, np.int32)
    cosines = np.zeros((size, count), np.float32)

    def answer(some: Ints) -> None:
        faiss.omp_set_num_threads(1)  # This holds for the calling thread alone.
        found, met = search(some)
        # A row finds itself, unless enough others are just as near.
        kept = np.argsort(met == some[:, None], axis=1, kind="stable")[:, :count]
        targets[some] = np.take_along_axis(met, kept, axis=1)
        cosines[some] = np.take_along_axis(found, kept, axis=1)

    # Each product runs on one thread, since sums split over threads round differently.
    with threadpool_limits(1):
        if len(rows) > max(exact_up_to, _CELL * _THOROUGH.probes):
            search, homes = _inverted_file(vectors, rows, count + 1)
            askers = askers[np.argsort(homes[askers], kind="stable")]  # Then the cells stay in the processor's cache.
        else:
            search = _exhaustive(vectors, rows, count + 1)
        for _ in in_threads(answer, _pieces(askers)):
            pass
    is_found = targets >= 0
    offsets = offsets_of(is_found.sum(axis=1)).astype(np.int32)
    return csr_array((cosines[is_found], targets[is_found], offsets), shape=(size, size)).sorted_indices()


def _exhaustive(vectors: Floats, rows: Ints, count: int) -> _Search:
    import faiss

    points = vectors[rows]

    def search(some: Ints) -> tuple[Floats, Ints]:
        cosines, places = faiss.knn(vectors[some], points, count, faiss.METRIC_INNER_PRODUCT)
        return cosines, rows[places]

    return search


def _inverted_file(vectors: Floats, rows: Ints, count: int) -> tuple[_Search, Ints]:
    """Return the search among `rows`, and each row's own cell."""
    import faiss
    from faiss.contrib.ivf_tools import add_preassigned, search_preassigned

    cells = len(rows) // _CELL
    effort = _QUICK if len(rows) > _QUICK_PAST else _THOROUGH
    index = faiss.index_factory(vectors.shape[1], f"IVF{cells}{effort.centres},SQfp16", faiss.METRIC_INNER_PRODUCT)
    index.by_residual, index.nprobe, index.max_codes = False, effort.probes, effort.most_compared
    index.cp.niter, index.cp.spherical, index.cp.min_points_per_centroid = effort.iterations, True, 1
    index.quantizer_trains_alone = 0  # Or k-means would compare its sample with every centre.
    faiss.omp_set_num_threads(1)
    index.train(vectors[rows[:: _CELL // _SAMPLE]])
    probes = np.zeros((len(vectors), effort.probes), np.int32)

    def place(some: Ints) -> Ints:
        faiss.omp_set_num_threads(1)
        probes[some] = index.quantizer.search(vectors[some], effort.probes)[1]
        return some

    for some in in_threads(place, _pieces(rows)):
        ids = some.astype(np.int64)  # Faiss keeps only a pointer to this during the call.
        add_preassigned(index, vectors[some], probes[some, 0].astype(np.int64), ids=ids)

    def search(some: Ints) -> tuple[Floats, Ints]:
        lists = probes[some].astype(np.int64)
        no_offsets = np.zeros(lists.shape, np.float32)  # The cells hold whole vectors, not residuals.
        found: tuple[Floats, Ints] = search_preassigned(index, vectors[some], count, lists, no_offsets)
        return found

    return search, probes[:, 0]


def _pieces(rows: Ints) -> list[Ints]:
    return [rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE)]
