// Delete the edges to terms that an expansion no longer finds. One to a former term stays if analysts added to it.
MATCH (e:Expansion {workspace: $workspace, termweave: true})-[f:FOUND {termweave: true}]->(t)
WHERE NOT t.text IN coalesce($terms[e.name], []) OR (NOT t:Term AND all(key IN keys(f) WHERE key IN $ours))
DELETE f
