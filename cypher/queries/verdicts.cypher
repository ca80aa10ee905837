// The documents that reviewers have judged for a saved expansion, the latest verdict first.
// $name: str - the expansion's name
// $top: int = 25 - how many verdicts
MATCH (e:Expansion {workspace: $workspace, name: $name})-[j:JUDGED]->(d:Document)
WHERE d.build = e.build
  AND e.termweave_key = $workspace + '/' + e.name  // neo4j only
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
RETURN d.id AS id, j.accepted AS accepted, j.author AS author, j.time AS time, j.disputed AS disputed, d.hash AS hash
ORDER BY time DESC, id, hash
LIMIT $top
