"""Count which terms occur together."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array, triu

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Ints, Matrix, blocks, offsets_of, owners, tally
from termweave.service.compute.parallel import INLINE, Pool
from termweave.service.storage.settings import Scope
from termweave.service.text.sequence import Sequence

MOST_PAIRS = 500_000_000
"""In sentence and document scope: the pairs of all units, added up."""
MOST_UNIT_TERMS = 10_000
MOST_EDGES = 100_000_000
_SHARD_PAIRS = 20_000_000


def cooccurrence(sequence: Sequence, terms: int, *, scope: Scope, window: int, pool: Pool = INLINE) -> Matrix:
    """Return the weights, each pair once, above the diagonal.

    In window scope a weight is how often two terms stand fewer than `window` positions apart in one document.
    In the other scopes it is the number of units (sentences, documents) that hold both.

    >>> sequence = Sequence(ids=np.array([0, 1, 0]), offsets=np.array([0, 3]), sentences=np.array([0, 0, 0]))
    >>> cooccurrence(sequence, 2, scope="window", window=2).toarray().tolist()
    [[0, 2], [0, 0]]
    """
    ids, offsets = sequence.ids, sequence.offsets
    if scope == "window":
        runs = ((ids[offsets[a] : offsets[b]], offsets[a : b + 1]) for a, b in blocks(offsets))
        return _added(pool.map(partial(count_windows, terms, window), runs), terms)
    if scope == "sentence":
        offsets = np.append(np.flatnonzero(np.diff(sequence.sentences, prepend=-1)), len(ids))
    holds = (tally(owners(offsets), ids, (len(offsets) - 1, terms)) > 0).astype(np.int32)
    sizes = np.diff(holds.indptr).astype(np.int64)
    pairs = offsets_of(sizes * (sizes - 1) // 2)
    if sizes.max(initial=0) > MOST_UNIT_TERMS or pairs[-1] > MOST_PAIRS:
        raise InputError(
            f"--scope {scope} would count {pairs[-1]:,} pairs, with {sizes.max():,} distinct terms in one {scope}. "
            f"The limits are {MOST_PAIRS:,} and {MOST_UNIT_TERMS:,}. Use --scope window, or raise --min-documents."
        )
    return _added(pool.map(count_units, (holds[a:b] for a, b in blocks(pairs, _SHARD_PAIRS))), terms)


def count_windows(terms: int, window: int, shard: tuple[Ints, Ints]) -> Matrix:
    """Count the pairs of some documents, given as their terms and offsets."""
    ids, offsets = shard
    documents = owners(offsets)

    def by_gap() -> Iterator[Matrix]:
        for gap in range(1, min(window, int(np.diff(offsets).max()))):
            kept = (documents[:-gap] == documents[gap:]) & (ids[:-gap] != ids[gap:])
            left, right = ids[:-gap][kept], ids[gap:][kept]
            yield tally(np.minimum(left, right), np.maximum(left, right), (terms, terms))

    return _added(by_gap(), terms)


def count_units(holds: Matrix) -> Matrix:
    """Count the pairs of some units, given as a row of ones for each."""
    return csr_array(triu(holds.T @ holds, k=1, format="csr"))


def edge_table(weights: Matrix) -> pl.DataFrame:
    """Return one row a pair (source < target) with its `weight` and `npmi`.

    With W twice the sum of the weights, p(i, j) = w / W and p(i) = strength(i) / W, the normalised pointwise
    mutual information is ln(p(i, j) / p(i) p(j)) / -ln p(i, j): 0 by chance, 1 for terms that only meet each other.
    """
    sources, npmi, strength = owners(weights.indptr), np.empty(weights.nnz), np.zeros(weights.shape[0])
    pieces = [slice(weights.indptr[first], weights.indptr[last]) for first, last in blocks(weights.indptr)]
    for rows in pieces:
        for end in (sources, weights.indices):
            np.add.at(strength, end[rows], weights.data[rows].astype(float))
    total = strength.sum()
    for rows in pieces:
        chance = strength[sources[rows]] * strength[weights.indices[rows]]
        npmi[rows] = (np.log(weights.data[rows] * total / chance) / -np.log(weights.data[rows] / total)).round(6)
    return pl.DataFrame({"source": sources, "target": weights.indices, "weight": weights.data, "npmi": npmi})


def adjacency(edges: pl.DataFrame, terms: int) -> Matrix:
    """Undo `edge_table`: return the weights, each pair once."""
    sources, targets, weights = (column.to_numpy() for column in edges.select("source", "target", "weight"))
    return csr_array((weights.astype(np.float64), (sources, targets)), shape=(terms, terms))


def _added(parts: Iterable[Matrix], terms: int) -> Matrix:
    """Add like sizes to each other, since adding each part to the total would take quadratic time."""
    sums: list[Matrix] = []

    def add_last() -> None:
        sums.append(sums.pop() + sums.pop())
        if sums[-1].nnz > MOST_EDGES:
            raise InputError(
                f"The graph passes the limit of {MOST_EDGES:,} edges. Raise --min-documents, or narrow --window."
            )

    for part in parts:
        sums.append(part)
        while len(sums) > 1 and sums[-2].nnz <= 2 * sums[-1].nnz:
            add_last()
    while len(sums) > 1:
        add_last()
    total = sums[0] if sums else csr_array((terms, terms), dtype=np.int32)
    total.sort_indices()
    return total
