// The terms that are used most like a term, by Word2Vec.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace, text: $term})-[r:SIMILAR_TO]->(n:Term {workspace: $workspace})
WHERE n.build = t.build
  AND t.termweave_key = $workspace + '/' + t.text AND n.termweave_key = $workspace + '/' + n.text  // neo4j only
  AND NOT n:Excluded  // neo4j only
  AND n.excluded IS NULL  // embedded only
RETURN n.text AS term, r.similarity AS similarity
ORDER BY similarity DESC, term
LIMIT $top
