// The first posts that mention a term, with their sources. Those without a date are left out.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many posts
MATCH (t:Term {workspace: $workspace, text: $term})<-[:MENTIONS]-(d:Document)-[f:FOUND_IN]->(s:Source)
WHERE f.first IS NOT NULL
  AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND s.termweave_key = $workspace + '/' + s.name  // neo4j only
RETURN f.first AS date, s.name AS source, d.id AS id, d.title AS title, d.hash AS hash
ORDER BY date, source, id, hash
LIMIT $top
