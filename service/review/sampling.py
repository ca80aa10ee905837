"""Draw an audit's stratified random sample."""

import numpy as np

from termweave.service.compute.arrays import Floats, Ints, Mask, scramble

FOUND, KNOWN = 0, -1
"""Strata: the found set, and the documents that were judged before the draw. The rest are 1 (likeliest) to 3."""
STRATA = 4
_SHARES = np.array([3.0, 2.0, 2.0, 2.0])
"""Of the sample. The rest's strata are cut so that equal samples suit them."""
_LEAST_CHANCE = 0.004
"""No document is taken to be less likely than this, so the least likely stratum is never too large to check."""


def stratify(is_found: Mask, is_judged: Mask, chances: Floats) -> Ints:
    """Give each document its stratum. `chances` only make the sample efficient: a wrong one biases nothing.

    Neyman's allocation samples a stratum in proportion to its size times its spread, which is about the root of the
    chance. So the rest is cut where the running sum of those roots passes each third.
    """
    strata = np.where(is_judged, KNOWN, FOUND)
    rest = np.flatnonzero(~is_found & ~is_judged)
    rest = rest[np.argsort(-chances[rest], kind="stable")]
    spreads = np.sqrt(np.clip(chances[rest], _LEAST_CHANCE, 0.25), dtype=np.float64)
    before = (np.cumsum(spreads) - spreads) / max(spreads.sum(), 1e-9)
    strata[rest] = 1 + (before * (STRATA - 1)).astype(int)
    return strata


def allocate(sizes: Ints, total: int) -> Ints:
    """Share a sample among the strata, by Adams's divisors: each gets one first, and a larger sample takes none away.

    >>> allocate(np.array([500, 2, 900, 9000]), 30).tolist()
    [12, 2, 8, 8]
    """
    places = [np.arange(min(size, total)) / share for size, share in zip(sizes, _SHARES, strict=True)]
    owners = np.repeat(np.arange(STRATA), list(map(len, places)))
    return np.bincount(owners[np.argsort(np.concatenate(places), kind="stable")[:total]], minlength=STRATA)


def draw(strata: Ints, keys: Ints, total: int, *, seed: int) -> Ints:
    """Return the sampled documents, in an order that does not show their strata. A larger sample holds a smaller.

    Each document's lot is the hash of its key and the seed, and a stratum gives its lowest lots.
    """
    lots = scramble(keys.astype(np.uint64) ^ scramble(np.array([seed])))
    counts = allocate(np.bincount(strata[strata != KNOWN], minlength=STRATA), total)
    members = (np.flatnonzero(strata == stratum) for stratum in range(STRATA))
    sample = np.concatenate([held[np.argsort(lots[held])[:count]] for held, count in zip(members, counts, strict=True)])
    return sample[np.argsort(scramble(lots[sample]))]
