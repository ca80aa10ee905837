// The terms that stand near both of two terms, by the weaker of the two edges.
// $term: str - one term, as the graph spells it
// $other: str - the other term
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace, text: $term})-[r:CO_OCCURS]-(n:Term {workspace: $workspace})
WHERE n.build = t.build
  AND t.termweave_key = $workspace + '/' + t.text AND n.termweave_key = $workspace + '/' + n.text  // neo4j only
  AND NOT n:Excluded  // neo4j only
  AND n.excluded IS NULL  // embedded only
WITH n, r.weight AS term_weight
MATCH (o:Term {workspace: $workspace, text: $other})-[s:CO_OCCURS]-(n)
WHERE o.build = n.build
  AND o.termweave_key = $workspace + '/' + o.text  // neo4j only
RETURN n.text AS term, CASE WHEN term_weight < s.weight THEN term_weight ELSE s.weight END AS weight,
       term_weight, s.weight AS other_weight
ORDER BY weight DESC, term
LIMIT $top
