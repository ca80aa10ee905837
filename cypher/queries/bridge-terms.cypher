// The terms with strong associations in the most other communities: words of several senses, or go-betweens.
// $min_npmi: float = 0.2 - the weakest association that counts
// $min_weight: int = 5 - the fewest co-occurrences on an edge
// $top: int = 25 - how many terms
MATCH (t:Term {workspace: $workspace})-[r:CO_OCCURS]-(n:Term)
WHERE r.weight >= $min_weight AND r.npmi >= $min_npmi AND n.build = t.build AND n.community <> t.community
  AND t.termweave_key = $workspace + '/' + t.text AND n.termweave_key = $workspace + '/' + n.text  // neo4j only
  AND NOT t:Excluded AND NOT n:Excluded  // neo4j only
  AND t.excluded IS NULL AND n.excluded IS NULL  // embedded only
RETURN t.text AS term, count(r) AS edges, count(DISTINCT n.community) AS communities
ORDER BY communities DESC, edges DESC, term
LIMIT $top
