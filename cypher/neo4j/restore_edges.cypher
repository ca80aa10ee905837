// Give analysts' properties back to our own edges, wherever the graph has the edge that they were on. They go on
// waiting if that would overwrite others, as when two documents have become one.
MATCH (a)-[former:<<types>>]->(b)
WITH DISTINCT a, former, b
WHERE a.workspace = $workspace AND former.termweave_id = a.termweave_id - b.termweave_id
CALL (a, former, b) {
  MATCH (a)-[edge]-(b)
  WHERE 'FORMER_' + type(edge) = type(former)
    AND (startNode(edge) = a OR type(edge) IN $undirected)
    AND edge.termweave_id = startNode(edge).termweave_id - endNode(edge).termweave_id
    AND none(key IN keys(former) WHERE key <> 'termweave_id' AND coalesce(edge[key] <> former[key], false))
  WITH edge, edge.termweave_id AS mark LIMIT 1
  SET edge += properties(former)
  SET edge.termweave_id = mark
  DELETE former
}
