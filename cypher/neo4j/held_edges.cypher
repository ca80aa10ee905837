// Some edges of one type in full. Each of $rows has a source, and which of its edges are meant: their places in the
// answer of edge_values.cypher, or null for all.
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row.node
CALL (a, row) {
  MATCH (a)-[r:<<type>>]->()
  WITH collect(r) AS edges
  UNWIND coalesce(row.places, range(0, size(edges) - 1)) AS place
  WITH edges[place] AS r
  WHERE r IS NOT NULL
  RETURN collect(elementId(r)) AS edge, collect(elementId(endNode(r))) AS target, <<properties>>
}
RETURN collect([row.node, edge, target, <<names>>]) AS sources
