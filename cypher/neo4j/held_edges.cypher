// The edges of one type from some nodes, to compare with the build. A row per source is much faster to export than one
// per edge. `collect` drops nulls, so false stands for a missing value.
UNWIND $nodes AS node
MATCH (a) WHERE elementId(a) = node
CALL (a) {
  MATCH (a)-[r:<<type>>]->(b)
  RETURN collect(elementId(r)) AS edge, collect(elementId(b)) AS target, <<properties>>
}
WITH * WHERE edge <> []
RETURN [node, edge, target, <<names>>] AS held
