"""Hand the graph on: as data frames, to NetworkX, or in files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from termweave.loaders.errors import InputError
from termweave.service.analysis import gephi
from termweave.service.analysis.network import DRAWN, Network, drawing, node_table, require_terms, with_texts
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.snapshot import Snapshot
from termweave.service.graph.options import GraphFormat
from termweave.service.storage.atomic import parquet, placing
from termweave.service.storage.settings import require_at_least


def frames(snapshot: Snapshot, scores: TermScores, terms: Sequence[str], top: int | None, min_weight: int) -> Network:
    """Return the terms that are not excluded, or those of a drawing, with their known scores and their edges."""
    require_at_least("min_weight", min_weight, 1)
    known = scores.table().drop("text", "community_name")
    nodes = node_table(snapshot).hstack([column for column in known if column.null_count() < len(column)])
    if terms or top is not None:
        require_terms(snapshot, [terms] if isinstance(terms, str) else terms)
        drawn, edges = drawing(snapshot, terms, DRAWN if top is None else top)
        nodes = drawn.select("term").join(nodes, on="term", maintain_order="left")
    else:
        nodes, edges = (
            nodes.filter(snapshot.allowed),
            with_texts(snapshot.build.edges_among(snapshot.allowed), nodes["term"]),
        )
    return Network(nodes, edges.filter(edges["weight"] >= min_weight))


def to_networkx(network: Network) -> Any:
    """Return a `networkx.Graph` whose nodes are the terms."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from((row.pop("term"), row) for row in network.nodes.iter_rows(named=True))
    graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in network.edges.iter_rows(named=True))
    return graph


def format_of(path: Path) -> GraphFormat:
    """Tell the format from a file's name."""
    if (suffix := path.suffix.lower()[1:]) not in ("graphml", "gexf"):
        raise InputError(f"The name {path.name!r} shows no format. End it in .graphml or .gexf, or give --format.")
    return cast(GraphFormat, suffix)


def write(network: Network, path: Path, format: GraphFormat) -> dict[str, int]:
    """Write one XML file, or a folder with nodes.parquet and edges.parquet, and count the rows."""
    with placing(path, folder=format == "parquet") as draft:
        if format == "parquet":
            for name, table in network._asdict().items():
                (draft / f"{name}.parquet").write_bytes(parquet(table))
        else:
            with draft.open("wb") as file:
                (gephi.write_gexf if format == "gexf" else gephi.write_graphml)(*network, file)
    return {"terms": len(network.nodes), "edges": len(network.edges)}
