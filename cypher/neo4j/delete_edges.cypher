// Delete our own edges at some staged or retired nodes. DISTINCT keeps the planner to a look-up by id.
UNWIND $nodes AS node
MATCH (n) WHERE id(n) = node
WITH DISTINCT CASE WHEN n:<<label>> AND n.workspace = $workspace THEN n END AS ours
MATCH (ours)-[r]-<<arrow>>()
WHERE r.termweave_id = id(r)
DELETE r
