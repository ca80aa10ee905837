// The texts that were posted most often, as they are or with small edits.
// $top: int = 25 - how many texts
MATCH (d:Document {workspace: $workspace})
WHERE d.build IS NOT NULL
  AND d.termweave_key = $workspace + '/' + d.hash  // neo4j only
WITH d.original AS original, count(d) AS versions, sum(size(d.ids)) AS copies
WHERE copies > 1
RETURN original AS id, copies, versions
ORDER BY copies DESC, id
LIMIT $top
