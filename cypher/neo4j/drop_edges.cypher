// Delete some of our edges. What analysts added to one waits on an edge whose type starts with FORMER_.
UNWIND range(0, size($edge) - 1) AS i
MATCH (a)-[r]->(b) WHERE elementId(r) = $edge[i] AND r.termweave_id = $termweave_id[i]
FOREACH (_ IN CASE WHEN any(key IN keys(r) WHERE NOT key IN $ours) THEN [1] END |
  CREATE (a)-[former:FORMER_<<type>>]->(b)
  SET former = properties(r)
  SET former += $nulls)
DELETE r
