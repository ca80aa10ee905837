// Take our nodes of one kind out of sight, but for those whose key is in $kept. They are deleted afterwards.
MATCH (n:<<label>> {workspace: $workspace})
WHERE n.termweave_id = id(n) AND NOT coalesce(n.<<key>> IN $kept, false)
REMOVE n:<<label>>
SET n:TermweaveRetired, n.termweave_label = '<<label>>'
