// Every term with its stored score. `node` is the id that adjacency.cypher uses.
MATCH (t:Term {workspace: $workspace, build: $build})
WHERE t.termweave_id = id(t)
RETURN t.text AS text, t.eigenvector AS eigenvector, id(t) AS node, t:Excluded AS excluded
