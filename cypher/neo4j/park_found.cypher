// Delete the edges to terms that an expansion no longer finds. Analysts' properties wait on a FORMER_FOUND edge.
MATCH (e:Expansion {workspace: $workspace})-[f:FOUND]->(t)
WHERE f.termweave_id = id(f) AND NOT (t:Term AND t.text IN coalesce($terms[toStringOrNull(e.name)], []))
FOREACH (_ IN CASE WHEN any(key IN keys(f) WHERE NOT key IN $ours) THEN [1] END |
  CREATE (e)-[former:FORMER_FOUND]->(t)
  SET former = properties(f)
  SET former += $nulls, former.termweave_id = id(former))
DELETE f
