"""How much a count in a document weighs."""

import numpy as np
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Floats, Ints, Matrix
from termweave.service.compute.linear import unit_rows


def idf(document_frequency: Ints, documents: int, *, smooth: bool = True) -> Floats:
    """Return 1 + ln((1 + N) / (1 + df)), as scikit-learn does.

    Unless `smooth`, it is ln((1 + N) / df), under which a word of every document weighs almost nothing.
    """
    if smooth:
        return 1 + np.log((1 + documents) / (1 + document_frequency))
    return np.log((1 + documents) / np.maximum(document_frequency, 1))


def tfidf(counts: Matrix, idfs: Floats, *, sublinear: bool) -> Matrix:
    """Return unit rows of count * idf, or if `sublinear` of (1 + ln count) * idf, in the precision of `idfs`.

    >>> tfidf(csr_array([[3, 2]]), np.array([1.0, 2.0]), sublinear=False).toarray().round(6).tolist()
    [[0.6, 0.8]]
    """
    weights = 1 + np.log(counts.data, dtype=idfs.dtype) if sublinear else counts.data.astype(idfs.dtype)
    weights *= idfs[counts.indices]
    return unit_rows(csr_array((weights, counts.indices, counts.indptr), counts.shape))


def bm25_saturation(counts: Ints | Floats, relative_lengths: Floats, *, k1: float, b: float) -> Floats:
    """Return BM25's share of the highest weight that a count can have (Robertson and Zaragoza, 2009).

    `relative_lengths` are the documents' lengths over the usual one. At that length, `k1` uses give a half.
    """
    return counts / (counts + k1 * (1 - b + b * relative_lengths))
