// Create or update a node for each saved expansion. The mark keeps MERGE off analysts' own nodes.
UNWIND $rows AS row
MERGE (e:Expansion {workspace: $workspace, name: row.name, termweave: true})
SET e += row, e.build = $build
