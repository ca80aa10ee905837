// The terms that are used like a term but never stand near it: candidates for its code words and other spellings.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace, text: $term})-[r:SIMILAR_TO]-(n:Term {workspace: $workspace})
WHERE n.build = t.build AND NOT EXISTS { MATCH (t)-[:CO_OCCURS]-(n) }
  AND t.termweave_key = $workspace + '/' + t.text AND n.termweave_key = $workspace + '/' + n.text  // neo4j only
  AND NOT n:Excluded  // neo4j only
  AND n.excluded IS NULL  // embedded only
RETURN n.text AS term, n.documents AS documents, max(r.similarity) AS similarity
ORDER BY similarity DESC, term
LIMIT $top
