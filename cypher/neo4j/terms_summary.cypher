// One row that changes when the answer of terms.cypher does, at a small part of its cost.
MATCH (t:Term {workspace: $workspace, build: $build})
WHERE t.termweave_id = id(t)
RETURN count(t) AS terms, sum(toFloatOrNull(t.eigenvector)) AS total,
       collect(CASE WHEN t:Excluded THEN t.text END) AS excluded
