"""Weigh each word's uses, allowing that only some of them are in the term's place."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.analysis.aliases.reading import Selection
from termweave.service.compute.arrays import Floats, Ints

_TOPIC, _REPEATS, _OFFSET = 3.5, 0.3, -2.2
"""A case's log-likelihood ratio is its contexts' evidence, plus these times its likeness, its log of uses, and 1."""
_DAMPING = 0.4
"""Uses in one case are alike, so n of them count as n to this power."""
_BEST_CONTEXT = 7.0
"""The contexts of one case give no more evidence, or a copied sentence would decide."""
_UNREAD = 0.1
"""The likelihood ratio of a case that was too unlike the term's to be read."""
_SHARES = np.array([0.01, 0.03, 0.1, 0.3, 0.6, 0.98])
"""The shares of a word's cases that may be in the term's place."""
_DOUBT = 2
"""A mean is drawn towards 0 as if it had this many further cases, which corrects a small best subset for chance."""
_BANDS = np.arange(0, 1.6, 0.15)
"""Of likeness. In each, it is counted how many cases hold the term."""


def by_case(words: Ints, passages: Ints, beside: Floats, around: Floats, selection: Selection) -> pl.DataFrame:
    """Join the uses of each `word` in each `case`, with the `best` of them and the case's likelihood `ratio`."""
    uses = pl.DataFrame({"word": words, "case": selection.cases[passages], "beside": beside, "around": around})
    uses = uses.with_row_index("use").with_columns(passage=passages, fit=beside + around)
    count = pl.len().cast(pl.Float32)
    cases = uses.group_by("word", "case", maintain_order=True).agg(
        pl.col("beside", "around").mean(), best=pl.col("use").get(pl.col("fit").arg_max()), count=count
    )
    best = passages[cases["best"].to_numpy()]
    context = pl.col("beside") * pl.col("count") ** _DAMPING + pl.col("around") + _REPEATS * pl.col("count").log()
    cases = cases.select(
        "word",
        "case",
        "best",
        context=context.clip(upper_bound=_BEST_CONTEXT),
        likeness=selection.likeness[best],
        holds_term=selection.holds_term[best],
        expected=_chances_of_term(selection)[best],
    )
    evidence = pl.col("context") + _TOPIC * pl.col("likeness").clip(upper_bound=1) + _OFFSET
    return cases.with_columns(ratio=evidence.exp())


def _chances_of_term(selection: Selection) -> Floats:
    """Return, for each passage, the share of those about as like the term's whose cases hold it."""
    bands = np.digitize(selection.likeness, _BANDS)
    holding = np.bincount(bands, selection.holds_term) * selection.stands_for
    return np.asarray(holding / (holding + np.bincount(bands, ~selection.holds_term) + 1))[bands]


@dataclass(frozen=True)
class Weighed:
    """What is known of each word, and of each row of its cases."""

    signs: pl.DataFrame
    """A row for each word; see `weigh`."""
    beliefs: Floats
    """For each case, the posterior probability that the word is in the term's place there."""


def weigh(cases: pl.DataFrame, totals: Ints, stands_for: float) -> Weighed:
    """Fit a mixture to each word's cases without the term: a `share` s in the term's place, and the rest its own.

    The share makes the product of 1 - s + s * ratio over the cases largest. `totals` is how many cases each word has,
    where that is more than were read. The signs of an alias are:

    - `context`, `topic`: the mean evidence of the contexts, and the mean likeness, where it is in the term's place.
    - `missing`: how many of those cases would be expected to hold the term.
    - `together`: how many cases of the topic hold both. A word that merely belongs to the topic has many.
    - `size`: how many cases without the term it has.
    - `usual`: the mean likeness of all its cases. That is low for a word borrowed from elsewhere.
    """
    words, ratios, likeness, context, expected = (
        cases[name].to_numpy() for name in ("word", "ratio", "likeness", "context", "expected")
    )
    is_free, topic = ~cases["holds_term"].to_numpy(), np.minimum(likeness, 1)

    def summed(values: Floats) -> Floats:
        return np.asarray(np.bincount(words, values, len(totals)), float)

    free, shared = summed(is_free), summed(~is_free) * stands_for
    unread = np.maximum(totals - free - shared, 0)
    excess = np.where(is_free, ratios - 1, 0).astype(np.float32)
    fits = np.stack([summed(np.log1p(float(s) * excess)) + unread * np.log1p(s * (_UNREAD - 1)) for s in _SHARES])
    shares = _SHARES[fits.argmax(axis=0)]
    beliefs = shares[words] * ratios / (1 + shares[words] * excess) * is_free
    used = summed(beliefs)
    signs = {
        "free": free,
        "share": shares,
        "size": np.log1p(free + unread),
        "context": summed(beliefs * context) / (used + _DOUBT),
        "topic": summed(beliefs * topic) / (used + _DOUBT),
        "missing": np.log1p(3 * summed(beliefs * expected)),
        "together": np.log1p(stands_for * summed(np.maximum(topic, 0) ** 2 * ~is_free)),
        "usual": summed(likeness * np.where(is_free, 1, stands_for)) / np.maximum(free + shared + unread, 1),
    }
    return Weighed(pl.DataFrame(signs), beliefs)
