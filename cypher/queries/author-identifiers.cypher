// The identifiers that an author posted in the most documents, the rarer first.
// $author: str - the author's name
// $top: int = 25 - how many identifiers
MATCH (a:Author {workspace: $workspace, name: $author})-[:WROTE]->(d:Document)-[:CONTAINS]->(i:Identifier)
WHERE i.build = a.build
  AND a.termweave_key = $workspace + '/' + a.name  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
  AND i.termweave_key = $workspace + '/' + i.text  // neo4j only
RETURN i.text AS identifier, i.kind AS kind, count(d) AS documents, i.documents AS in_corpus
ORDER BY documents DESC, in_corpus, identifier
LIMIT $top
