// The terms that a saved expansion found, level by level, each with the seed or term that led to it.
// $name: str - the expansion's name
// $top: int = 100 - how many terms
MATCH (e:Expansion {workspace: $workspace, name: $name, termweave: true})-[f:FOUND]->(t:Term)
WHERE t.build = e.build
  AND e.termweave_key = $workspace + '/' + e.name AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND NOT t:Excluded  // neo4j only
  AND t.excluded IS NULL  // embedded only
RETURN f.depth AS depth, f.parent AS parent, t.text AS term, f.rank AS rank, f.score AS score, f.query AS query
ORDER BY depth, rank, term
LIMIT $top
