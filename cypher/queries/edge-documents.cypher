// The documents that mention both of two terms, near each other or not, by the rarer term's count.
// $term: str - one term, as the graph spells it
// $other: str - the other term
// $top: int = 25 - how many documents
MATCH (t:Term {workspace: $workspace, text: $term})<-[r:MENTIONS]-(d:Document {workspace: $workspace})
WHERE d.build = t.build
  AND t.termweave_key = $workspace + '/' + t.text AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
WITH d, r.count AS term_count
MATCH (o:Term {workspace: $workspace, text: $other})<-[s:MENTIONS]-(d)
WHERE o.build = d.build
  AND o.termweave_key = $workspace + '/' + o.text  // neo4j only
RETURN d.id AS id, d.title AS title, d.date AS date,
       CASE WHEN term_count < s.count THEN term_count ELSE s.count END AS mentions,
       term_count, s.count AS other_count, d.hash AS hash
ORDER BY mentions DESC, id, hash
LIMIT $top
