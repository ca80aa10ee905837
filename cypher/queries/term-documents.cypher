// The documents that mention a term most often.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many documents
MATCH (t:Term {workspace: $workspace, text: $term})<-[r:MENTIONS]-(d:Document {workspace: $workspace})
WHERE d.build = t.build
  AND t.termweave_key = $workspace + '/' + t.text AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
RETURN d.id AS id, d.title AS title, d.date AS date, r.count AS mentions, d.hash AS hash
ORDER BY mentions DESC, id, hash
LIMIT $top
