"""Community names, and the scores that are computed only when asked for."""

import threading
from pathlib import Path
from typing import get_args

import numpy as np
import polars as pl

from termweave.loaders.stores.overlay import STRUCTURE
from termweave.service.analysis.names import named
from termweave.service.build.snapshot import Snapshot
from termweave.service.graph.options import StructureMethod
from termweave.service.storage.atomic import parquet
from termweave.service.storage.cache import read_checked, write_checked
from termweave.service.storage.derived import Derived
from termweave.service.storage.stamps import stamp

_COMPUTING = threading.Lock()


class TermScores:
    """Those of the terms that a snapshot allows."""

    def __init__(self, derived: Derived, snapshot: Snapshot) -> None:
        self._derived, self._snapshot, self._build = derived, snapshot, snapshot.build
        self.statements = statements = snapshot.statements
        self._is_steered = bool(statements.excluded or statements.groups)
        self._among = f"without-{stamp(statements.fingerprint)}" if self._is_steered else "all"

    def version(self) -> str:
        """Name what `table` gives now."""
        return stamp(self._build.name, self._among, self._computed())

    def table(self) -> pl.DataFrame:
        """Return each term's `community_name`, and the scores that have been computed. The others are null."""
        terms = named(self._build, self._snapshot.allowed).select("text", "community_name")
        for method in self._computed():
            scores = self.scores(method).rename({"score": method})
            terms = terms.join(scores, on="text", how="left", maintain_order="left")
        return pl.concat([STRUCTURE.to_frame(), terms], how="diagonal")

    def scores(self, method: StructureMethod) -> pl.DataFrame:
        """Return `text` and `score`, which are computed the first time."""
        with _COMPUTING:
            if stored := read_checked(self._file(method)):
                return pl.read_parquet(stored)
            scores = self._compute(method)
        with self._derived.writing(self._build.name):
            if self._is_steered:  # Only the latest set of statements is kept.
                for earlier in self._file(method).parent.glob(f"{self._build.name}-{method}-without-*"):
                    earlier.unlink()
            write_checked(self._file(method), parquet(scores))
        return scores

    def _compute(self, method: StructureMethod) -> pl.DataFrame:
        from termweave.service.graph.cooccurrence import adjacency, edge_table
        from termweave.service.graph.importance import importance

        edges, numbers = self._build.edges_among(self._snapshot.allowed), np.cumsum(self._snapshot.allowed) - 1
        edges = edges.with_columns(**{end: numbers[edges[end].to_numpy()] for end in ("source", "target")})
        terms = self._build.terms.filter(self._snapshot.allowed).select("text")
        if self._is_steered:  # NPMI depends on the terms that are there.
            edges = edge_table(adjacency(edges, len(terms)))
        return terms.with_columns(score=importance(method, edges, len(terms)))

    def _computed(self) -> list[StructureMethod]:
        return [method for method in get_args(StructureMethod) if self._file(method).exists()]

    def _file(self, method: StructureMethod) -> Path:
        return self._derived.path(self._build.name, f"{method}-{self._among}")
