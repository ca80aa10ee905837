// The pairs of sources that have the most identifiers in common. The example is one of those.
// $max_sources: int = 10 - leave out an identifier that more sources have, as it links none of them
// $top: int = 25 - how many pairs
MATCH (i:Identifier {workspace: $workspace})<-[:CONTAINS]-(d:Document)-[:FOUND_IN]->(s:Source)
WHERE s.build = i.build
  AND i.termweave_key = $workspace + '/' + i.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND s.termweave_key = $workspace + '/' + s.name  // neo4j only
WITH i.text AS identifier, collect(DISTINCT s.name) AS names
WHERE size(names) <= $max_sources
UNWIND names AS source
UNWIND names AS other
WITH identifier, source, other
WHERE source < other
RETURN source, other, count(identifier) AS identifiers, min(identifier) AS example
ORDER BY identifiers DESC, source, other
LIMIT $top
