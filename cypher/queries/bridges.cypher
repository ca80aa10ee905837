// The strongest associations that join two communities, by NPMI.
// $min_weight: int = 5 - the fewest co-occurrences, as NPMI flatters rare pairs
// $top: int = 25 - how many edges
MATCH (a:Term {workspace: $workspace})-[r:CO_OCCURS]->(b:Term)
WHERE r.weight >= $min_weight AND r.npmi > 0 AND a.build = b.build AND a.community <> b.community
  AND a.termweave_key = $workspace + '/' + a.text AND b.termweave_key = $workspace + '/' + b.text  // neo4j only
  AND NOT a:Excluded AND NOT b:Excluded  // neo4j only
  AND a.excluded IS NULL AND b.excluded IS NULL  // embedded only
RETURN a.text AS term, b.text AS other, r.npmi AS npmi, r.weight AS weight,
       a.community_name AS community, b.community_name AS other_community
ORDER BY npmi DESC, weight DESC, term, other
LIMIT $top
