"""Delete the staged nodes of a load that failed, and the retired nodes of the previous build."""

import polars as pl

from termweave.loaders.progress import Progress
from termweave.loaders.stores.server import additions, staging
from termweave.loaders.stores.server.lease import Lease

STEP = "Clearing the old graph"


def clear(lease: Lease, progress: Progress) -> None:
    """Delete them in batches. A kill at any point leaves only work for the next call."""
    # Forgotten terms are among the staged nodes, and many edges to them start at nodes that stay.
    for label, arrow in (("TermweaveStaged", ""), ("TermweaveRetired", ">")):
        parts = {"label": label, "arrow": arrow}
        rows = [tuple(row) for row in lease.run("leftovers", parts)]
        if not rows:
            continue
        nodes = pl.DataFrame(rows, schema=["node", "edges"], orient="row")
        nodes = nodes.with_columns(done=(pl.col("edges") + 1).cum_sum())
        for _, batch in nodes.group_by(pl.col("done") // staging.EDGE_BATCH, maintain_order=True):
            lease.run("delete_edges", parts, nodes=batch["node"].to_list())
            progress(STEP, batch["done"][-1], nodes["done"][-1])
        if label == "TermweaveRetired":
            # An analyst's write that was under way during the swap lands on a retired node.
            lease.write(lambda tx, state: additions.carry_over(tx, state.marks, {}))
        for batch in nodes.iter_slices(staging.NODE_BATCH):
            lease.run("delete_nodes", parts, nodes=batch["node"].to_list())
