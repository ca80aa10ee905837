// An expansion that is no longer saved keeps only its name, and what analysts added.
MATCH (e:Expansion {workspace: $workspace})
WHERE e.termweave_id = id(e) AND NOT coalesce(e.name IN $names, false)
REMOVE e:Expansion
SET e:FormerExpansion, e += $nulls
