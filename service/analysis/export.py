"""Hand the graph on: as data frames, to NetworkX, or in files."""

from pathlib import Path
from typing import Any, cast

from termweave.loaders.errors import InputError
from termweave.service.analysis import gephi
from termweave.service.analysis.network import Network, node_table, with_texts
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.snapshot import Snapshot
from termweave.service.graph.options import GraphFormat
from termweave.service.storage.atomic import parquet, placing


def whole_network(snapshot: Snapshot, scores: TermScores) -> Network:
    """Return every term that is not excluded, with the scores computed so far, and every edge among them."""
    known = scores.table().drop("text", "community_name")
    nodes = node_table(snapshot).hstack([column for column in known if column.null_count() < len(column)])
    edges = snapshot.build.edges_among(snapshot.allowed)
    return Network(nodes.filter(snapshot.allowed), with_texts(edges, nodes["term"]))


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


def write(network: Network, path: Path, format: GraphFormat) -> None:
    """Write one XML file, or a folder with nodes.parquet and edges.parquet."""
    with placing(path, folder=format == "parquet") as draft:
        if format == "parquet":
            for name, table in network._asdict().items():
                (draft / f"{name}.parquet").write_bytes(parquet(table))
        else:
            with draft.open("wb") as file:
                (gephi.write_gexf if format == "gexf" else gephi.write_graphml)(*network, file)
