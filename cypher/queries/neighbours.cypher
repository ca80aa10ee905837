// The terms that most often stand near a term.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace, text: $term})-[r:CO_OCCURS]-(n:Term {workspace: $workspace})
WHERE n.build = t.build
  AND t.termweave_id = id(t) AND n.termweave_id = id(n)  // neo4j only
  AND NOT n:Excluded  // neo4j only
RETURN n.text AS term, r.weight AS weight, r.npmi AS npmi
ORDER BY weight DESC, term
LIMIT $top
