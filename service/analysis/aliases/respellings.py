"""Which words are spelt like a term."""

import numpy as np
import polars as pl

from termweave.service.analysis.variants import disguises
from termweave.service.compute.arrays import Mask

_SHORTEST, _LONG = 4, 9
"""Letters. One step from a shorter word is another word, and a long one may be two steps away."""


def spelt_like(term: str, texts: pl.Series) -> tuple[Mask, Mask]:
    """Tell which folded `texts` are a folded term in disguise, and which are a slip of the pen away from it.

    >>> [found.tolist() for found in spelt_like("tulip", pl.Series(["7u1ip", "t.u.l.i.p.", "tulpi", "rose"]))]
    [[True, True, False, False], [False, False, True, False]]
    """
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    letters = "[-.*_ ]?".join(f"{disguises(letter)}+" for letter in term if letter != " ")
    is_disguised = texts.str.contains(f"^{letters}[.s5$z]?$") & texts.str.contains(r"[^a-z]|.{5}")
    is_disguised &= texts.str.contains(r"\p{L}") & ~texts.is_in([term, f"{term}s"])
    reach = (len(term) >= _SHORTEST) + (len(term) >= _LONG)
    distances = process.cdist([term], texts.to_list(), scorer=OSA.distance, score_cutoff=reach)[0]
    return is_disguised.to_numpy(), np.asarray((distances <= reach) & ~is_disguised.to_numpy())
