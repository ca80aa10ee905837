// The edges of retired nodes that analysts made, or added properties to. $ours gives the properties of each of our own
// types. The second half finds edges that start at a node which is staying.
MATCH (a:TermweaveRetired {workspace: $workspace})-[r]->(b)
WITH a, r, b, coalesce(r.termweave_id = id(r), false) AS marked
WHERE NOT marked OR any(key IN keys(r) WHERE NOT key IN coalesce($ours[type(r)], []))
RETURN elementId(r) AS edge, elementId(a) AS source, elementId(b) AS target, type(r) AS type, marked
UNION ALL
MATCH (a)-[r]->(b:TermweaveRetired {workspace: $workspace})
WHERE NOT a:TermweaveRetired OR a.workspace <> $workspace
WITH a, r, b, coalesce(r.termweave_id = id(r), false) AS marked
WHERE NOT marked OR any(key IN keys(r) WHERE NOT key IN coalesce($ours[type(r)], []))
RETURN elementId(r) AS edge, elementId(a) AS source, elementId(b) AS target, type(r) AS type, marked
