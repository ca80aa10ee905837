// All that an author wrote, the earliest first.
// $author: str - the author's name
// $top: int = 25 - how many documents
MATCH (a:Author {workspace: $workspace, name: $author})-[w:WROTE]->(d:Document)
WHERE d.build = a.build
  AND a.termweave_key = $workspace + '/' + a.name  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
RETURN d.id AS id, d.title AS title, w.first AS date, w.copies AS posts, d.hash AS hash
ORDER BY date IS NULL, date, id, hash
LIMIT $top
