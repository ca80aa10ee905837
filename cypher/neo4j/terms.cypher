// Every term with its stored score. `node` is the id that adjacency.cypher uses.
MATCH (t:Term {workspace: $workspace, build: $build})
RETURN t.text AS text, t.eigenvector AS eigenvector, id(t) AS node, t:Excluded AS excluded
