// Remove the properties that $nulls names from each of our nodes of one kind.
MATCH (n:<<label>> {workspace: $workspace})
WHERE n.termweave_key = $workspace + '/' + n.<<key>>
SET n += $nulls
