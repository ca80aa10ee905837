// The communities, largest first.
// $top: int = 25 - how many communities
MATCH (t:Term {workspace: $workspace})
WHERE t.build IS NOT NULL
  AND t.termweave_key = $workspace + '/' + t.text  // neo4j only
  AND NOT t:Excluded  // neo4j only
  AND t.excluded IS NULL  // embedded only
RETURN t.community AS community, t.community_name AS name, count(t) AS size
ORDER BY size DESC, community
LIMIT $top
