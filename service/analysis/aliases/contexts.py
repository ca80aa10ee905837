"""How well the words around each use fit the term's own contexts."""

import numpy as np

from termweave.service.analysis.aliases.reading import Reading, Selection, Uses
from termweave.service.compute.arrays import Floats, Ints, distinct_counts

WINDOW = 8
_DISCOUNT = 0.75
"""What absolute discounting takes from each count (Ney, Essen and Kneser 1994)."""
_UNSEEN = 0.25
"""Is added to each count of the background, which is only a sample."""
_NEXT, _NEXT_TWO, _AROUND = 0.5, 0.35, 0.35
"""The weights of the token on either side, the two on either side, and the window. They overlap, so each is below 1."""
_HASH_FACTOR, _HASH_SIZE = 1_000_003, 1 << 20


class Contexts:
    """The contexts of the term's `own` uses, as log-likelihood ratios against those of the corpus."""

    def __init__(self, reading: Reading, selection: Selection, own: Uses) -> None:
        self._reading, self._own = reading, own
        self._cases = selection.cases[reading.passage_of[own.firsts]]
        self._is_background = selection.is_background[reading.passage_of]
        self._thinning = selection.thinning
        self._windows = self._window(own)
        size = len(reading.keys)
        is_inside = self._windows < size - 1
        cases = np.broadcast_to(self._cases, self._windows.shape)[is_inside]
        self._weights = log_ratios(
            self._windows[is_inside], cases, reading.symbols[self._is_background], size, self._thinning
        )
        self._weights[reading.symbols[own.firsts]] = self._weights[-1] = 0

    def fit(self, uses: Uses) -> tuple[Floats, Floats]:
        """Return the evidence of the tokens next to each use, and that of its window."""
        reading, is_background = self._reading, self._is_background[uses.firsts]
        beside = np.zeros(len(uses.firsts), np.float32)
        for own, found, weight in zip(self._slots(self._own), self._slots(uses), 2 * (_NEXT, _NEXT_TWO), strict=True):
            size = 1 + int(max(own.max(), found.max(initial=0)))
            beside += weight * log_ratios(own, self._cases, found[is_background], size, self._thinning)[found]

        sums = np.concatenate([[0], np.cumsum(self._weights[reading.symbols], dtype=float)])
        passages = reading.passage_of[uses.firsts]
        starts = np.maximum(uses.firsts - WINDOW, reading.offsets[passages])
        ends = np.minimum(uses.lasts + 1 + WINDOW, reading.offsets[passages + 1])
        total = sums[uses.firsts] - sums[starts] + sums[ends] - sums[uses.lasts + 1]
        count = uses.firsts - starts + ends - uses.lasts - 1
        return beside, _AROUND * total / np.sqrt(np.maximum(count, 1))

    def likest(self, use: Uses) -> int:
        """Return the term's use whose context is most like that of one other."""
        window = self._window(use)
        distances = np.concatenate([np.arange(1, WINDOW + 1)] * 2)[:, None]
        worth = 1 + np.maximum(self._weights[self._windows], 0)
        shared = np.isin(self._windows, window[window < len(self._weights) - 1]) / WINDOW
        return int(np.argmax((worth * ((self._windows == window) / distances + shared)).sum(axis=0)))

    def _window(self, uses: Uses) -> Ints:
        steps, beside = range(1, WINDOW + 1), self._reading.beside
        return np.stack([beside(uses.firsts, -step) for step in steps] + [beside(uses.lasts, step) for step in steps])

    def _slots(self, uses: Uses) -> list[Ints]:
        slots = []
        for tokens, step in ((uses.firsts, -1), (uses.lasts, 1)):
            near, far = self._reading.beside(tokens, step), self._reading.beside(tokens, 2 * step)
            slots += [near, (near.astype(np.int64) * _HASH_FACTOR + far) % _HASH_SIZE]
        return slots


def log_ratios(own: Ints, cases: Ints, background: Ints, size: int, thinning: float = 1) -> Floats:
    """Return log P(context | term) / P(context) for each context below `size`. A case counts a context once.

    The term's counts are discounted, and what is taken is spread as in the `background`. So a context that one case
    alone has says little, and one that none has counts against a use. The background is a sample `thinning`
    times thinner than the term's uses, which are added to it.

    >>> ratios = log_ratios(np.array([0, 0, 0, 1]), np.arange(4), np.repeat([0, 1, 2], 1000), 3)
    >>> ratios.astype(float).round(1).tolist()
    [0.7, -0.6, -1.0]
    """
    seen, counts = distinct_counts(distinct_counts(own.astype(np.int64) << 32 | cases)[0] >> 32)
    if not len(seen):
        return np.zeros(size, np.float32)
    spread = _DISCOUNT * len(seen) / counts.sum()
    chances = (np.bincount(background, minlength=size)[seen] + _UNSEEN + counts / thinning) / max(len(background), 1)
    ratios = np.full(size, np.log(spread), np.float32)
    ratios[seen] = np.log((counts - _DISCOUNT) / counts.sum() / chances + spread)
    return ratios
