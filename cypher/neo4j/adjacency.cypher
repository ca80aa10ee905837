// The co-occurrence edges, each once. A row per term is some 30 times as fast to export as a row per edge.
MATCH (a:Term {workspace: $workspace, build: $build})-[r:CO_OCCURS]->(b:Term)
WHERE r.weight > 0
RETURN collect(r.weight) AS weights, id(a) AS node, collect(id(b)) AS neighbours
