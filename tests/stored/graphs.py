"""Put a stored sample of a Neo4j graph back into a server."""

import json
from datetime import datetime
from pathlib import Path

_CREATE = """
UNWIND range(0, size($nodes) - 1) AS row
CREATE (n:$($nodes[row][0])) SET n = $nodes[row][1]
WITH collect(n) AS nodes
UNWIND $edges AS edge
WITH nodes[edge[0]] AS a, nodes[edge[2]] AS b, edge
CREATE (a)-[r:$(edge[1])]->(b) SET r = edge[3]
"""


def restore(driver, sample, *, workspace_id, name):
    """Restore `sample` under this id and name, as tests share a server, and return what its file holds.

    graph1 is the graph of format1, with an analyst's additions of every kind.
    """
    graph = json.loads((Path(__file__).with_name(sample) / "graph.json").read_text(encoding="utf-8"))
    for labels, properties in graph["nodes"]:
        changes = {"workspace": name, "workspace_id": workspace_id}
        if "TermweaveWorkspace" in labels:
            changes["name"] = name
        if "date" in properties:
            changes["date"] = datetime.fromisoformat(properties["date"])
        properties |= {key: value for key, value in changes.items() if key in properties}
    for statement in graph["schema"]:
        driver.execute_query(statement.replace(" FOR ", " IF NOT EXISTS FOR "))
    driver.execute_query(_CREATE, nodes=graph["nodes"], edges=graph["edges"])
    return graph
