"""Scores of terms that come from counts in documents."""

import numpy as np

from termweave.service.compute.arrays import Floats, Ints

JLH_LEAST_DOCUMENTS = 3


def jlh(in_focus: Ints, focus: int, in_corpus: Ints, corpus: int) -> Floats:
    """Return Elasticsearch's significant-terms score, from how many documents of the focus and corpus hold each term.

    With shares p and q it is (p - q) * p / q where p > q, for terms in at least three focus documents; else 0.

    >>> jlh(np.array([8]), 35, np.array([8]), 1_000_000).round(4).tolist()
    [6530.3837]
    """
    p, q = in_focus / focus, np.maximum(in_corpus, 1) / corpus
    return np.where((p > q) & (in_focus >= JLH_LEAST_DOCUMENTS), (p - q) * p / q, 0.0)
