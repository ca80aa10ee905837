// The nodes of one kind that are ours or look it, with their values of $names, to compare with the build.
MATCH (n:<<label>> {workspace: $workspace})
WHERE n.build = $build OR n.termweave_id = id(n)
RETURN id(n) AS node, n.termweave_id = id(n) AS marked, [name IN $names | n[name]] AS values
