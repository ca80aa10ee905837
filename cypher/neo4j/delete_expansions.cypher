// Delete the expansions that are no longer saved.
MATCH (e:Expansion {workspace: $workspace, termweave: true})
WHERE NOT e.name IN $names
DETACH DELETE e
