// Remove the properties that $nulls names from every node of one kind.
MATCH (n:<<label>> {workspace: $workspace})
WHERE n.termweave_id = id(n)
SET n += $nulls
