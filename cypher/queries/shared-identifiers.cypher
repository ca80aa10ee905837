// The pairs of authors that have the most identifiers in common. The example is one of those.
// $max_authors: int = 10 - leave out an identifier that more authors have, as it links none of them
// $top: int = 25 - how many pairs
MATCH (i:Identifier {workspace: $workspace})<-[:CONTAINS]-(d:Document)<-[:WROTE]-(a:Author)
WHERE a.build = i.build
  AND i.termweave_key = $workspace + '/' + i.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND a.termweave_key = $workspace + '/' + a.name  // neo4j only
WITH i.text AS identifier, collect(DISTINCT a.name) AS names
WHERE size(names) <= $max_authors
UNWIND names AS author
UNWIND names AS other
WITH identifier, author, other
WHERE author < other
RETURN author, other, count(identifier) AS identifiers, min(identifier) AS example
ORDER BY identifiers DESC, author, other
LIMIT $top
