// The sources that hold a term, in the order in which it reached them.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many sources
MATCH (t:Term {workspace: $workspace, text: $term})<-[:MENTIONS]-(d:Document)-[f:FOUND_IN]->(s:Source)
WHERE s.build = t.build
  AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND s.termweave_key = $workspace + '/' + s.name  // neo4j only
RETURN s.name AS source, min(f.first) AS first, count(d) AS documents, sum(f.copies) AS posts
ORDER BY first IS NULL, first, source
LIMIT $top
