"""Hand the graph on to other tools."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis import export
from termweave.service.analysis.network import DRAWN, Network, drawing, require_terms
from termweave.service.analysis.term_scores import TermScores
from termweave.service.api.base import Api, retry_on_rebuild
from termweave.service.graph.options import GraphFormat
from termweave.service.storage import outside
from termweave.service.storage.atomic import placing
from termweave.service.storage.settings import require_at_least, require_choice


class GraphExports(Api):
    """A part of `Workspace`."""

    @retry_on_rebuild
    def frames(self, terms: Sequence[str] = (), *, top: int | None = None, min_weight: int = 1) -> Network:
        """Return the terms and their co-occurrence edges of at least `min_weight`, as `nodes` and `edges`.

        That is the whole graph or, with `terms` or `top`, the part of it that `network` draws.
        """
        require_at_least("top", top or 0, 0)
        require_at_least("min_weight", min_weight, 1)
        snapshot = self._graph.snapshot()
        nodes, edges = export.whole_network(
            snapshot, TermScores(self._builds.derived, snapshot.build, snapshot.allowed)
        )
        if terms or top is not None:
            terms = [terms] if isinstance(terms, str) else terms
            require_terms(snapshot, terms)
            drawn, edges = drawing(snapshot, terms, DRAWN if top is None else top)
            nodes = drawn.select("term").join(nodes, on="term", maintain_order="left")
        return Network(nodes, edges.filter(pl.col("weight") >= min_weight))

    def to_networkx(self, terms: Sequence[str] = (), *, top: int | None = None, min_weight: int = 1) -> Any:
        """Return what `frames` does as a `networkx.Graph`."""
        return export.to_networkx(self.frames(terms, top=top, min_weight=min_weight))

    @retry_on_rebuild
    def export_graph(
        self,
        path: str | os.PathLike[str],
        format: GraphFormat | None = None,
        *,
        terms: Sequence[str] = (),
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
            network = self.frames(terms, top=top, min_weight=min_weight)
            export.write(network, target, format)
            outside.note_file(self._folder, target)
            return {"terms": len(network.nodes), "edges": len(network.edges)}
        if terms or top is not None or min_weight != 1:
            raise InputError("--format neo4j writes the whole graph. Leave out --term, --top and --min-weight.")
        from termweave.loaders.stores.server.import_files import write_import_files

        with placing(target, folder=True) as draft:
            tables = self._graph.tables(*self._builds.open())
            name, home = self._folder.path.resolve().name, outside.home_of(self._folder)
            write_import_files(draft, tables, workspace_id=self._folder.manifest().id, name=name, home=home)
        outside.note_file(self._folder, target)
        return {"terms": len(tables.terms), "edges": tables.size("co_occurs")}
