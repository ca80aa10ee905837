// The documents that hold an identifier most often.
// $identifier: str - the identifier, as `termweave identifiers` prints it
// $top: int = 25 - how many documents
MATCH (i:Identifier {workspace: $workspace, text: $identifier})<-[r:CONTAINS]-(d:Document)
WHERE d.build = i.build
  AND i.termweave_key = $workspace + '/' + i.text  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
RETURN d.id AS id, d.title AS title, d.author AS author, d.date AS date, r.count AS mentions, d.hash AS hash
ORDER BY mentions DESC, id, hash
LIMIT $top
