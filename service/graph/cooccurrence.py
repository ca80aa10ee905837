"""Count which terms occur together."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, triu

from termweave.loaders.errors import InputError
from termweave.service.arrays import Matrix, blocks, offsets_of, owners, tally
from termweave.service.settings import Scope
from termweave.service.text.sequence import Sequence

MOST_PAIRS = 500_000_000
"""In sentence and document scope: the pairs of all units, added up."""
MOST_UNIT_TERMS = 10_000
MOST_EDGES = 100_000_000


def cooccurrence(sequence: Sequence, terms: int, *, scope: Scope, window: int) -> Matrix:
    """Return the symmetric matrix of weights, with an empty diagonal.

    In window scope a weight is how often two terms stand fewer than `window` positions apart in one document.
    In the other scopes it is the number of units (sentences, documents) that hold both.

    >>> sequence = Sequence(ids=np.array([0, 1, 0]), offsets=np.array([0, 3]), sentences=np.array([0, 0, 0]))
    >>> cooccurrence(sequence, 2, scope="window", window=2).toarray().tolist()
    [[0, 2], [2, 0]]
    """
    ids, offsets = sequence.ids, sequence.offsets
    if scope == "sentence":
        offsets = np.append(np.flatnonzero(np.diff(sequence.sentences, prepend=-1)), len(ids))
    upper: Matrix = csr_array((terms, terms), dtype=np.int32)
    if scope == "window":
        for first, last in blocks(offsets):
            run, units = ids[offsets[first] : offsets[last]], owners(offsets[first : last + 1])
            for gap in range(1, min(window, int(np.diff(offsets[first : last + 1]).max()))):
                kept = (units[:-gap] == units[gap:]) & (run[:-gap] != run[gap:])
                left, right = run[:-gap][kept], run[gap:][kept]
                upper = _within_limit(upper + tally(np.minimum(left, right), np.maximum(left, right), upper.shape))
    else:
        holds = (tally(owners(offsets), ids, (len(offsets) - 1, terms)) > 0).astype(np.int32)
        sizes = np.diff(holds.indptr).astype(np.int64)
        pairs = offsets_of(sizes * (sizes - 1) // 2)
        if sizes.max(initial=0) > MOST_UNIT_TERMS or pairs[-1] > MOST_PAIRS:
            raise InputError(
                f"--scope {scope} would count {pairs[-1]:,} pairs, with {sizes.max():,} distinct terms in one {scope}. "
                f"The limits are {MOST_PAIRS:,} and {MOST_UNIT_TERMS:,}. Use --scope window, or raise --min-documents."
            )
        for first, last in blocks(pairs, 20_000_000):
            upper = _within_limit(upper + triu(holds[first:last].T @ holds[first:last], k=1, format="csr"))
    return csr_array(upper + upper.T)


def edges(weights: Matrix) -> pl.DataFrame:
    """Return one row a pair (source < target) with its `weight` and `npmi`.

    With W the sum of the symmetric matrix, p(i, j) = w / W and p(i) = strength(i) / W, the normalised pointwise
    mutual information is ln(p(i, j) / p(i) p(j)) / -ln p(i, j): 0 by chance, 1 for terms that only meet each other.
    """
    upper = triu(weights, k=1, format="csr")
    sources, strength = owners(upper.indptr), weights.sum(axis=1, dtype=np.float64)
    joint = upper.data / strength.sum()
    npmi = np.log(upper.data * strength.sum() / (strength[sources] * strength[upper.indices])) / -np.log(joint)
    return pl.DataFrame({"source": sources, "target": upper.indices, "weight": upper.data, "npmi": npmi.round(6)})


def _within_limit(upper: Matrix) -> Matrix:
    if upper.nnz > MOST_EDGES:
        raise InputError(
            f"The graph passes the limit of {MOST_EDGES:,} edges. Raise --min-documents, or narrow --window."
        )
    return upper
