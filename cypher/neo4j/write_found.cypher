// Create or update the edge from an expansion to each term that it found, if the graph has that term.
UNWIND $rows AS row
MATCH (e:Expansion {workspace: $workspace, name: row.name})
MATCH (t:Term {workspace: $workspace, build: $build, text: row.term})
USING INDEX t:Term(workspace, build, text)
WHERE e.termweave_id = id(e) AND t.termweave_id = id(t)
OPTIONAL MATCH (e)-[held:FOUND]->(t)
WHERE held.termweave_id = id(held)
SET held += row.properties, held.termweave = true
WITH row, e, t WHERE held IS NULL
CREATE (e)-[f:FOUND {termweave: true}]->(t)
SET f += row.properties, f.termweave_id = id(f)
