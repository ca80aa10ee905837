// Give analysts' properties back to our own edges, wherever the graph has the edge that they were on. They go on
// waiting if that would overwrite others, as when two documents have become one.
MATCH (a)-[former:FORMER_<<type>>]->(b)
WITH DISTINCT a, former, b
WHERE a.workspace = $workspace AND former.termweave_id = id(former)
CALL (a, former, b) {
  MATCH (a)-[edge:<<type>>]-<<arrow>>(b)
  WHERE edge.termweave_id = id(edge)
    AND none(key IN keys(former) WHERE key <> 'termweave_id' AND coalesce(edge[key] <> former[key], false))
  SET edge += properties(former)
  SET edge.termweave_id = id(edge)
  DELETE former
}
