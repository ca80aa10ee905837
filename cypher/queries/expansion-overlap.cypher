// The terms that a saved expansion shares with the others.
// $name: str - the expansion's name
// $top: int = 25 - how many rows
MATCH (e:Expansion {workspace: $workspace, name: $name, termweave: true})-[f:FOUND]->(t:Term)<-[g:FOUND]-(o:Expansion)
WHERE t.build = e.build AND o.build = e.build AND o.name <> e.name
  AND e.termweave_id = id(e) AND t.termweave_id = id(t) AND o.termweave_id = id(o)  // neo4j only
  AND NOT t:Excluded  // neo4j only
RETURN t.text AS term, f.rank AS rank, o.name AS other, g.rank AS other_rank
ORDER BY rank, term, other
LIMIT $top
