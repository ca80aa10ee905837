// The strongest associations that join two communities, by NPMI.
// $min_weight: int = 5 - the fewest co-occurrences, as NPMI flatters rare pairs
// $top: int = 25 - how many edges
MATCH (a:Term {workspace: $workspace})-[r:CO_OCCURS]->(b:Term)
WHERE r.weight >= $min_weight AND r.npmi > 0 AND a.build = b.build AND a.community <> b.community
  AND a.termweave_id = id(a) AND b.termweave_id = id(b)  // neo4j only
  AND NOT a:Excluded AND NOT b:Excluded  // neo4j only
RETURN a.text AS term, b.text AS other, r.npmi AS npmi, r.weight AS weight,
       a.community_name AS community, b.community_name AS other_community
ORDER BY npmi DESC, term, other
LIMIT $top
