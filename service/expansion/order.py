"""The order in which to read documents, so that the relevant ones come with the least reading.

It is the regression of `feedback`, with other priors. Verdicts from review are no fair sample: they are mostly of the
likeliest documents. So they may hardly tilt the ranking as a whole, and they correct it by terms more than by views.
Rejected documents are near misses, and at full weight they would bury the relevant ones that are like them.
"""

import numpy as np

from termweave.service.compute.arrays import Floats
from termweave.service.expansion.feedback import CALIBRATED, Features, Prior, Verdicts
from termweave.service.expansion.relevance import smooth

PRIOR = Prior((-2.5, 0.85, 1.0), (0.7, 0.1, 0.4), view_spread=1.3, term_spread=5.0, rejected_share=0.3)
_DAMPING, _STEPS = 0.5, 3
"""Of the walk that spreads the verdicts' corrections to neighbours."""


def review_scores(features: Features, verdicts: Verdicts) -> tuple[Floats, Floats]:
    """Return each passage's and each group's score, given features with `PRIOR`. They are no log-odds."""
    before = features.group_trend @ features.means
    _, coefficients = features.mode(verdicts)
    passage_scores, after = features.predict(coefficients)

    if not len(verdicts.groups):
        return passage_scores, _on_the_calibrated_scale(before)

    units = features.space.units
    corrections = (after - before)[units.group_of_passage]
    spread = units.averaging @ smooth(features.space.steps, corrections, damping=_DAMPING, rounds=_STEPS)
    return passage_scores, _on_the_calibrated_scale(before + spread)


def _on_the_calibrated_scale(scores: Floats) -> Floats:
    """Stretch scores so that, with no verdict, a strength gives the same as in an expansion."""
    (level, slope, _), (calibrated_level, calibrated_slope, _) = PRIOR.trend_means, CALIBRATED.trend_means
    return np.asarray(calibrated_level + (scores - level) * calibrated_slope / slope)
