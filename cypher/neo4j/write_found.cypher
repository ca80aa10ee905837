// Create or update the edge from an expansion to each term that it found, if the graph has that term.
UNWIND $rows AS row
MATCH (e:Expansion {workspace: $workspace, name: row.name, termweave: true})
MATCH (t:Term {workspace: $workspace, build: $build, text: row.term})
USING INDEX t:Term(workspace, build, text)
MERGE (e)-[f:FOUND {termweave: true}]->(t)
SET f += row.properties
