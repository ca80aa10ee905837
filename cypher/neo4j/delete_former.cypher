// Delete the former nodes that hold nothing but their $marks and their key.
MATCH (former:<<labels>> {workspace: $workspace})
WHERE size(labels(former)) = 1 AND NOT EXISTS { (former)--() }
WITH former, [key IN keys(former) WHERE NOT key IN $marks] AS others
WHERE size(others) = 1 AND former.termweave_key = $workspace + '/' + toStringOrNull(former[others[0]])
DELETE former
