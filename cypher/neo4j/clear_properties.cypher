// Remove the properties that $nulls names from every node of one kind.
MATCH (n:<<label>> {workspace: $workspace, build: $build})
SET n += $nulls
