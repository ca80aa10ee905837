// Store each term's centrality. The hint keeps a plan made on an empty database from scanning for every term.
UNWIND range(0, size($texts) - 1) AS i
MATCH (t:Term {workspace: $workspace, build: $build, text: $texts[i]})
USING INDEX t:Term(workspace, build, text)
SET t.eigenvector = $scores[i]
