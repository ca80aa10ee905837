// The terms that a saved expansion shares with the others.
// $name: str - the expansion's name
// $top: int = 25 - how many rows
MATCH (e:Expansion {workspace: $workspace, name: $name, termweave: true})-[f:FOUND]->(t:Term)<-[g:FOUND]-(o:Expansion)
WHERE t.build = e.build AND o.build = e.build AND o.name <> e.name
  AND e.termweave_key = $workspace + '/' + e.name AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND o.termweave_key = $workspace + '/' + o.name  // neo4j only
  AND NOT t:Excluded  // neo4j only
  AND t.excluded IS NULL  // embedded only
RETURN t.text AS term, f.rank AS rank, o.name AS other, g.rank AS other_rank
ORDER BY rank, term, other
LIMIT $top
