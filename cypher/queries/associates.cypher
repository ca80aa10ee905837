// The terms that stand near a term more often than chance would have it, by NPMI.
// $term: str - the term, as the graph spells it
// $min_weight: int = 3 - the fewest co-occurrences, as NPMI flatters rare pairs
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace, text: $term})-[r:CO_OCCURS]-(n:Term {workspace: $workspace})
WHERE n.build = t.build AND r.weight >= $min_weight AND r.npmi > 0
  AND t.termweave_key = $workspace + '/' + t.text AND n.termweave_key = $workspace + '/' + n.text  // neo4j only
  AND NOT n:Excluded  // neo4j only
  AND n.excluded IS NULL  // embedded only
RETURN n.text AS term, r.npmi AS npmi, r.weight AS weight
ORDER BY npmi DESC, weight DESC, term
LIMIT $top
