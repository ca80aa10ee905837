"""Where to cut the ranking. One seed fits several widths, so the analyst chooses, until verdicts say which is meant."""

import math

import numpy as np

from termweave.service.compute.arrays import Floats, Mask
from termweave.service.expansion.feedback import handover, prior_logit
from termweave.service.expansion.options import Width

_BARS: dict[Width, float] = {"narrow": -0.2, "medium": -1.3, "wide": -2.3}
"""Once verdicts have set the width, a passage is worth finding above these log-odds. Medium is a chance of 0.21, about
half of the F1 that queries reach, which is the bar that maximises F1 (Lipton, Elkan and Naryanaswamy 2014)."""
_STRENGTHS: dict[Width, float] = {"narrow": 1.6, "medium": 1.05, "wide": 0.42}
"""Before any verdict, it is worth finding above these strengths."""
_LIKE_THE_SEEDS = 0.35
"""Narrow also asks for this share of the strength of the seeds' median passage."""
_FEW = 0.2
_ENOUGH = 30
"""Fewer passages than this resemble their own mean so much that nothing can be said of what they miss."""


def finds_nearly_all(strengths: Floats, seeded: Mask, related: Mask) -> bool:
    """Tell whether the seeds already find nearly all of their narrow topic.

    They do if the other passages that are stronger than their median one, or are `related` by a word of their family,
    number under a fifth of theirs.
    """
    missed = ~seeded & (related | (strengths > np.median(strengths[seeded])))
    return bool(seeded.sum() >= _ENOUGH and missed.sum() < _FEW * seeded.sum())


def bar(width: Width, strengths: Floats, seeded: Mask, *, unit_size: float, verdicts: int, is_complete: bool) -> float:
    """Return the log-odds above which a passage is worth finding. It is infinite if a narrow list would be padding.

    `seeded` tells which passages hold a seed or an accepted term, outside the excluded documents. `unit_size` is 1 if
    passages are covered, and `Units.typical_size` if whole groups are: on labelled topics, longer ones need more.
    """
    strength = _STRENGTHS[width] * math.sqrt(unit_size)
    if width == "narrow":
        if is_complete and not verdicts:
            return math.inf
        strength = max(strength, _LIKE_THE_SEEDS * float(np.median(strengths[seeded])))
    settled = handover(verdicts)
    return (1 - settled) * prior_logit(strength) + settled * _BARS[width]
