"""The identifiers that mark some documents."""

import numpy as np
import polars as pl
from scipy.special import rel_entr

from termweave.service.build.identifiers import Identifiers
from termweave.service.compute.arrays import Floats, Ints, Mask
from termweave.service.corpus.units import Units


def rank_identifiers(identifiers: Identifiers, units: Units, inside: Mask | None) -> pl.DataFrame:
    """List the identifiers of the documents `inside`, those that mark them most first; with None, the commonest."""
    table = identifiers.table
    sources, targets = (identifiers.contains[end].to_numpy() for end in ("source", "target"))
    is_inside = np.ones(len(sources), bool) if inside is None else inside[sources]
    documents = np.bincount(targets[is_inside], minlength=len(table))
    hits = np.bincount(targets[is_inside], units.copies[sources[is_inside]], len(table)).astype(np.int64)
    rows = table.select(identifier="text", kind="kind", documents=documents, total="documents", hits=hits)
    if inside is None:
        rows = rows.with_columns(score=pl.lit(None, pl.Float64))
    else:
        scores = signed_g2(documents, table["documents"].to_numpy(), int(inside.sum()), len(inside))
        rows = rows.with_columns(score=scores.round(2))
    return rows.filter(documents > 0).sort("score", "documents", "hits", descending=True, maintain_order=True)


def signed_g2(both: Ints, holding: Ints, inside: int, size: int) -> Floats:
    """Dunning's log-likelihood ratio (1993) of a two-by-two table, negative where `both` is less than chance.

    >>> signed_g2(np.array([2, 1, 0]), np.array([2, 2, 2]), 2, 4).round(2).tolist()
    [5.55, 0.0, -5.55]
    """
    share = inside / size
    observed = np.array([both, holding - both, inside - both, size - inside - holding + both], float)
    expected = np.array([part * side for part in (holding, size - holding) for side in (share, 1 - share)])
    return np.asarray(2 * rel_entr(observed, expected).sum(axis=0) * np.sign(both - expected[0]))
