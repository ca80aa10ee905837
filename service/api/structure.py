"""The Python API for rankings, communities, trends and graph exports."""

import os
from datetime import date
from pathlib import Path
from typing import Any, get_args

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis import change, export, rankings, trends
from termweave.service.analysis.focus import make_focus, matching
from termweave.service.analysis.names import describe
from termweave.service.analysis.network import DRAWN, Network, drawing, neighbours, require_terms, with_seeds
from termweave.service.api.base import Base, Phrases, retry_on_rebuild
from termweave.service.build.snapshot import by_term
from termweave.service.graph.options import Engine, GraphFormat, Method, Period, StructureMethod
from termweave.service.search.query import listed
from termweave.service.storage import outside
from termweave.service.storage.folder import ChangedError
from termweave.service.storage.settings import require_at_least, require_choice


class Structure(Base):
    """The methods of `Workspace` that describe the term graph."""

    @retry_on_rebuild
    def rank(
        self,
        method: Method | StructureMethod = "eigenvector",
        *,
        seeds: Phrases = (),
        exclude: Phrases = (),
        engine: Engine = "adjacency",
        top: int = 20,
        seeds_from: str | None = None,
        focus_from: str | None = None,
    ) -> pl.DataFrame:
        """Rank terms, in the documents that match the seeds or else in the whole corpus.

        In Neo4j, whole-corpus centrality is computed on the graph there, by `engine`, and written back to it.
        For `seeds_from` and `focus_from`, see `expand`.
        """
        selection = self._selection(seeds, seeds_from, focus_from)
        is_whole_graph = not seeds and not exclude and not selection
        rankings.check(method, engine, top, is_whole_graph=is_whole_graph)
        snapshot = self._graph.snapshot()
        given = snapshot.corpus.among(selection.documents) if selection and selection.documents else None
        focus = make_focus(snapshot.build, selection.seeds if selection else seeds, exclude, given)
        if method == "pagerank" or method == "betweenness":
            scores = by_term(snapshot.build, *self.structure_scores(method))
        elif method == "eigenvector" and is_whole_graph:
            scores = self._graph.centrality(snapshot, engine)
        else:
            scores = rankings.RANKINGS[method](snapshot, focus)
        if self._builds.name() != snapshot.build.name:
            raise ChangedError("The workspace was rebuilt during the ranking. Try again.")
        return rankings.table(snapshot.build, focus, scores, top)

    @retry_on_rebuild
    def network(self, terms: Phrases = (), *, top: int = DRAWN, exclude: Phrases = (), seeds: Phrases = ()) -> Network:
        """Return `nodes` and `edges` for a readable drawing, with fewer than three edges for each node.

        The nodes are those of `terms` that the graph has, then their strongest associates up to `top` nodes in all.
        Without `terms` they are the main terms of each community. Documents that hold one of `exclude` do not count.
        `seeds` are drawn first and as they are typed, even if they are no terms, and the column `seed` marks them.
        """
        snapshot = self._graph.snapshot()
        if not seeds:
            return drawing(snapshot, terms, top, exclude)
        network = drawing(snapshot, [*listed(seeds), *listed(terms)], top, exclude)
        return with_seeds(snapshot.build, network, listed(seeds))

    @retry_on_rebuild
    def neighbours(self, term: str, *, top: int = 20) -> pl.DataFrame:
        """List a term's strongest associates: each `term`, with the edge's `weight` and `npmi`."""
        require_at_least("top", top, 0)
        return neighbours(self._graph.snapshot(), term, top)

    @retry_on_rebuild
    def communities(self, *, top: int = 20) -> pl.DataFrame:
        """List the `top` largest communities: `community`, `name`, `size`, and its ten main `terms`."""
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        return describe(snapshot.build, snapshot.allowed)[: top or None]

    @retry_on_rebuild
    def structure_scores(self, method: StructureMethod) -> pl.DataFrame:
        """Return the `text` and `score` of each term that is not excluded, by PageRank or betweenness, best first.

        The scores are computed when first asked for, kept until the next build, and written to the Term nodes.
        """
        require_choice("method", method, get_args(StructureMethod))
        scores = self._scores(self._graph.snapshot()).scores(method)
        self._graph.publish()
        return scores.sort("score", "text", descending=[True, False])

    @retry_on_rebuild
    def trend(self, term: str, period: Period = "auto", *, exclude: Phrases = ()) -> pl.DataFrame:
        """Count the `documents` that hold a word or phrase in each `period`, and their `share` of its `total`.

        `period` is the period's first day. There are no rows if no document has a date. A document that holds one
        of `exclude` counts only in the `total`.
        """
        require_choice("period", period, get_args(Period))
        corpus, build = self._builds.open()
        return trends.trend(corpus, build, make_focus(build, [term]).seeded & ~matching(build, exclude), period)

    @retry_on_rebuild
    def rising(
        self, *, since: date | None = None, until: date | None = None, new: bool = False, top: int = 20
    ) -> pl.DataFrame:
        """List the terms that a larger share of documents holds in a period than before it, the surest rise first.

        Without `since`, the period is the latest quarter of the documents. `new` keeps those that were absent before.
        """
        require_at_least("top", top, 0)
        rows = change.rising(self._graph.snapshot(), since, until)
        return (rows.filter(change="new") if new else rows)[: top or None]

    @retry_on_rebuild
    def shift(self, term: str, *, since: date | None = None, until: date | None = None, top: int = 20) -> pl.DataFrame:
        """List the neighbours that a term gained (a positive `score`) and lost in a period, the surest change first."""
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        return change.neighbour_changes(snapshot, int(require_terms(snapshot, [term])[0]), since, until)[: top or None]

    @retry_on_rebuild
    def frames(self, terms: Phrases = (), *, top: int | None = None, min_weight: int = 1) -> Network:
        """Return the terms and their co-occurrence edges of at least `min_weight`, as `nodes` and `edges`.

        That is the whole graph or, with `terms` or `top`, the part of it that `network` draws.
        """
        snapshot = self._graph.snapshot()
        return export.frames(snapshot, self._scores(snapshot), terms, top, min_weight)

    def to_networkx(self, terms: Phrases = (), *, top: int | None = None, min_weight: int = 1) -> Any:
        """Return what `frames` does as a `networkx.Graph`."""
        return export.to_networkx(self.frames(terms, top=top, min_weight=min_weight))

    @retry_on_rebuild
    def export_graph(
        self,
        path: str | os.PathLike[str],
        format: GraphFormat | None = None,
        *,
        terms: Phrases = (),
        top: int | None = None,
        min_weight: int = 1,
    ) -> dict[str, int]:
        """Write what `frames` returns, and count its `terms` and `edges`. The file's name may give the format.

        `parquet` and `neo4j` write a folder. `neo4j` is all that a load would write, for `neo4j-admin database import`.
        """
        target = Path(path).expanduser()
        format = format or export.format_of(target)
        require_choice("format", format, get_args(GraphFormat))
        if format != "neo4j":
            counts = export.write(self.frames(terms, top=top, min_weight=min_weight), target, format)
        elif terms or top is not None or min_weight != 1:
            raise InputError("--format neo4j writes the whole graph. Leave out --term, --top and --min-weight.")
        else:
            counts = self._graph.write_import_files(target)
        outside.note_file(self._folder, target)
        return counts
