// Our own edges of one kind, to compare with the build. A row per source is much faster to export than one per edge.
MATCH (a:<<label>> {workspace: $workspace})-[r:<<type>>]->(b)
WHERE r.termweave_id = id(r)
RETURN id(a) AS source, collect(CASE WHEN r.termweave = true THEN id(b) END) AS target, <<properties>>
