// Take the previous build's nodes of one kind out of sight. They are deleted after the swap.
MATCH (n:<<label>> {workspace: $workspace, build: $build})
REMOVE n:<<label>>
SET n:TermweaveRetired, n.termweave_label = '<<label>>'
