"""NEAR counts words, and other tools count tokens of their own, or bytes."""

from collections.abc import Callable

import numpy as np
import polars as pl

from termweave.service.search.index import Index

_SAMPLE_TOKENS = 20_000


def size_per_word(index: Index, size: Callable[[pl.Series], pl.Series]) -> float:
    """Return the `size` of the corpus's spellings for each word that `search` reads, from an even sample."""
    tokens = index.tokens
    ids = tokens.ids[:: 1 + len(tokens.ids) // _SAMPLE_TOKENS]
    words = np.diff(index.form_offsets)[ids].sum()
    return float(size(tokens.spellings.gather(ids)).to_numpy().sum() / max(words, 1))
