// The staged or retired nodes, with the number of edges to delete at each, so that deletion can be batched evenly.
MATCH (n:<<label>> {workspace: $workspace})
RETURN id(n) AS node, COUNT { (n)-[]-<<arrow>>() } AS edges
ORDER BY node
