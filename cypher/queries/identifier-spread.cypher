// The sources that hold an identifier, in the order in which it reached them.
// $identifier: str - the identifier, as `termweave identifiers` prints it
// $top: int = 25 - how many sources
MATCH (i:Identifier {workspace: $workspace, text: $identifier})<-[:CONTAINS]-(d:Document)-[f:FOUND_IN]->(s:Source)
WHERE s.build = i.build
  AND i.termweave_key = $workspace + '/' + i.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND s.termweave_key = $workspace + '/' + s.name  // neo4j only
RETURN s.name AS source, min(f.first) AS first, count(d) AS documents, sum(f.copies) AS posts
ORDER BY first IS NULL, first, source
LIMIT $top
