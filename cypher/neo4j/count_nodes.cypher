// How many nodes of one kind are in place.
MATCH (n:<<label>> {workspace: $workspace, build: $build})
RETURN count(n) AS nodes
