// The authors who posted an identifier, with how often and when they first did.
// $identifier: str - the identifier, as `termweave identifiers` prints it
// $top: int = 25 - how many authors
MATCH (i:Identifier {workspace: $workspace, text: $identifier})<-[:CONTAINS]-(d:Document)<-[w:WROTE]-(a:Author)
WHERE a.build = i.build
  AND i.termweave_key = $workspace + '/' + i.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND a.termweave_key = $workspace + '/' + a.name  // neo4j only
RETURN a.name AS author, count(d) AS documents, sum(w.copies) AS posts, min(w.first) AS first
ORDER BY posts DESC, author
LIMIT $top
