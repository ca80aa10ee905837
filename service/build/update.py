"""Tell whether a build may carry forward what the last one learnt, and match the two up."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from termweave.service.build.origin import Origin
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, Matrix, index_in, owners
from termweave.service.corpus.units import Units
from termweave.service.text.terms import Vocabulary

MOST_GROWTH = 1.2
"""The documents, and their tokens, may grow by this factor from one full build to the next."""
MOST_NEW_USES = 0.02
"""The entries that the last full build lacked may make up this share of the counted words. More is another subject."""
MOST_NPMI_DRIFT = 0.01
"""NPMI runs from -1 to 1. One more co-occurrence moves that of a pair seen five times by about 0.02."""


@dataclass(frozen=True)
class Matching:
    """Where the things of one kind lay in the earlier build."""

    rows: Ints
    """For each of today's, its earlier row, or -1 if it is new."""

    @property
    def is_new(self) -> Mask:
        """Tell which of today's the earlier build lacks."""
        return self.rows < 0

    def carry(self, earlier: NDArray[Any]) -> NDArray[Any]:
        """Put an array's rows in today's order, with zeros for what is new."""
        carried = np.zeros((len(self.rows), *earlier.shape[1:]), earlier.dtype)
        carried[~self.is_new] = earlier[self.rows[~self.is_new]]
        return carried

    def carry_links(self, earlier: Matrix) -> Matrix:
        """Do the same for both sides of a square matrix. The links to what has vanished go."""
        today = np.full(earlier.shape[0], -1, np.int32)
        today[self.rows[~self.is_new]] = np.flatnonzero(~self.is_new)
        sources, targets = today[owners(earlier.indptr)], today[earlier.indices]
        stays = (sources >= 0) & (targets >= 0)
        return csr_array((earlier.data[stays], (sources[stays], targets[stays])), shape=(len(self.rows),) * 2)


@dataclass(frozen=True)
class Update:
    """An earlier build, as today's documents see it."""

    earlier: Build
    origin: Origin
    """That of the new build."""
    entries: Matching
    terms: Matching
    passages: Matching

    def steady_npmi(self, edges: pl.DataFrame) -> pl.DataFrame:
        """Return each edge's `npmi` for the graph stores: the earlier one, if its weight is the same and it is close.

        Any new document moves every edge's NPMI a little, which would have each reload write every edge.
        """
        earlier_ends = {end: self.terms.rows[edges[end].to_numpy()] for end in ("source", "target")}
        today = edges.lazy().with_columns(**earlier_ends).cast({"source": pl.Int64, "target": pl.Int64})
        earlier = self.earlier.graph_edges.cast({"source": pl.Int64, "target": pl.Int64}).rename({"npmi": "earlier"})
        both = today.join(earlier, on=["source", "target", "weight"], how="left", maintain_order="left")
        is_close = (pl.col("npmi") - pl.col("earlier")).abs() <= MOST_NPMI_DRIFT
        return both.select(npmi=pl.when(is_close).then("earlier").otherwise("npmi")).collect()


def plan_update(earlier: Build, full: Origin, salts: Ints, units: Units, vocabulary: Vocabulary) -> Update | None:
    """Return None where only the `full` build will do. `earlier` has the same settings, and was made by this code.

    `salts` are the documents' hashes, as sorted numbers.
    """
    then, earlier_salts = earlier.origin, earlier.files.array("salts")
    if then.encoder != full.encoder or not len(earlier.terms) or not vocabulary.terms:
        return None
    if full.documents > MOST_GROWTH * then.documents or full.tokens > MOST_GROWTH * then.tokens:
        return None
    places = np.searchsorted(salts, earlier_salts).clip(max=len(salts) - 1)
    if (salts[places] != earlier_salts).any():  # Nothing that was learnt from a text may outlast it.
        return None
    entries = Matching(index_in(vocabulary.texts, earlier.vocabulary))
    new_uses = then.new_uses + int(vocabulary.frequencies[entries.is_new].sum())
    if new_uses > MOST_NEW_USES * len(vocabulary.content):
        return None
    documents = np.full(len(salts), -1)
    documents[places] = np.arange(len(places))
    term_rows = entries.rows[: vocabulary.terms]
    return Update(
        earlier,
        replace(
            then,
            corpus=full.corpus,
            parent=earlier.name,
            vectors_from=then.vectors_from or earlier.name,
            new_uses=new_uses,
        ),
        entries,
        terms=Matching(np.where(term_rows < len(earlier.terms), term_rows, -1)),
        passages=_passages(units, earlier.units, documents),
    )


def _passages(units: Units, earlier: Units, documents: Ints) -> Matching:
    """A text is always cut alike, so a passage is an old one if its document stood for a group before, too."""
    before = documents[units.independent]
    is_old = (before >= 0) & (earlier.originals[before] == before)
    shifts = earlier.group_offsets[earlier.group_of[before]] - units.group_offsets[:-1]
    groups = units.group_of_passage
    return Matching(np.where(is_old[groups], np.arange(len(groups)) + shifts[groups], -1))
