"""Gather what the graph shows besides the build: saved expansions, predictions, community names and costly scores."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path
from typing import get_args

import numpy as np
import polars as pl

from termweave.loaders.stores.overlay import STRUCTURE, Overlay
from termweave.service.analysis.names import named
from termweave.service.analysis.options import StructureMethod
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask
from termweave.service.corpus import predictions
from termweave.service.expansion import saved
from termweave.service.graph.importance import importance
from termweave.service.storage.derived import Derived
from termweave.service.storage.folder import Folder, replacing

_COMPUTING = threading.Lock()


class TermScores:
    """The community names and costly scores of a build's `allowed` terms (by default, all)."""

    def __init__(self, derived: Derived, build: Build, allowed: Mask | None = None) -> None:
        self._derived, self._build = derived, build
        self._allowed = np.ones(len(build.terms), bool) if allowed is None else allowed
        left_out = np.flatnonzero(~self._allowed)
        self._among = f"without-{hashlib.sha256(left_out.tobytes()).hexdigest()[:12]}" if len(left_out) else "all"

    def version(self) -> str:
        """Name what `table` gives now."""
        return "-".join([self._build.name, self._among, *self._computed()])

    def table(self) -> pl.DataFrame:
        """Return each term's `community_name`, and the scores that have been computed. The others are null."""
        terms = named(self._build, self._allowed).select("text", "community_name")
        for method in self._computed():
            terms = terms.join(
                self._read(method).rename({"score": method}), on="text", how="left", maintain_order="left"
            )
        return pl.concat([STRUCTURE.to_frame(), terms], how="diagonal")

    def scores(self, method: StructureMethod) -> pl.DataFrame:
        """Return `text` and `score`, which are computed the first time."""
        file = self._file(method)
        if not file.exists():
            with _COMPUTING:
                if not file.exists():
                    return self._keep(method, self._compute(method))
        return self._read(method)

    def _keep(self, method: StructureMethod, scores: pl.DataFrame) -> pl.DataFrame:
        file = self._file(method)
        with self._derived.writing(self._build.name):
            if self._among != "all":  # Only the latest set of exclusions is kept.
                for earlier in file.parent.glob(f"*-{method}-without-*"):
                    earlier.unlink()
            with replacing(file) as draft:
                scores.write_parquet(draft)
        return scores

    def _compute(self, method: StructureMethod) -> pl.DataFrame:
        edges, numbers = self._build.edges_among(self._allowed), np.cumsum(self._allowed) - 1
        edges = edges.with_columns(**{end: numbers[edges[end].to_numpy()] for end in ("source", "target")})
        terms = self._build.terms.filter(self._allowed).select("text")
        return terms.with_columns(score=importance(method, edges, len(terms)))

    def _computed(self) -> list[StructureMethod]:
        return [method for method in get_args(StructureMethod) if self._file(method).exists()]

    def _read(self, method: StructureMethod) -> pl.DataFrame:
        return pl.read_parquet(self._file(method).read_bytes())

    def _file(self, method: StructureMethod) -> Path:
        return self._derived.path(self._build.name, f"{method}-{self._among}.parquet")


def versions(folder: Folder, scores: TermScores | None) -> dict[str, str]:
    """Name the overlay's parts as they are now, without reading them."""
    known = {
        "expansions": _stamp(sorted(folder.path.glob(f"{saved.EXPANSIONS}/*.json"))),
        "predictions": _stamp([folder.path / predictions.FILE]),
    }
    return known | {"structure": scores.version()} if scores else known


def overlay(folder: Folder, scores: TermScores | None) -> Overlay:
    """Read it all. Without `scores`, a store leaves its terms' properties as they are."""
    # Named before it is read, so that a change in between makes a copy look stale, and never current.
    before = versions(folder, scores)
    structure = scores.table() if scores else STRUCTURE.to_frame()
    return Overlay(before, *saved.graph_rows(folder), predictions.read(folder), structure)


def _stamp(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with suppress(FileNotFoundError):
            status = file.stat()
            digest.update(repr((file.name, status.st_ino, status.st_mtime_ns, status.st_size)).encode())
    return digest.hexdigest()[:16]
