// The shortest chains of associations between two terms, of up to five edges, by their weakest link.
// $term: str - one term, as the graph spells it
// $other: str - the other term
// $min_npmi: float = 0.2 - the weakest association to follow, as common words would join everything
// $min_weight: int = 2 - the fewest co-occurrences on an edge
// $top: int = 25 - how many paths
MATCH (a:Term {workspace: $workspace, text: $term}), (b:Term {workspace: $workspace, text: $other})
WHERE a.build = b.build AND a.text <> b.text
MATCH p = allShortestPaths((a)-[:CO_OCCURS*..5]-(b))  // neo4j only
WHERE all(r IN relationships(p) WHERE r.npmi >= $min_npmi AND r.weight >= $min_weight)  // neo4j only
  AND all(n IN nodes(p) WHERE n:Term AND n.termweave_key = $workspace + '/' + n.text)  // neo4j only
  AND none(n IN nodes(p) WHERE n:Excluded AND NOT n.text IN [$term, $other])  // neo4j only
WITH reduce(text = a.text, n IN tail(nodes(p)) | text + ' > ' + n.text) AS path,  // neo4j only
     [r IN relationships(p) | r.npmi] AS links  // neo4j only
MATCH p = (a)-[:CO_OCCURS* ALL SHORTEST 1..5  // embedded only
  (r, n | WHERE r.npmi >= $min_npmi AND r.weight >= $min_weight AND n.excluded IS NULL)]-(b)  // embedded only
WITH list_to_string(' > ', properties(nodes(p), 'text')) AS path,  // embedded only
     properties(rels(p), 'npmi') AS links  // embedded only
UNWIND links AS link
RETURN path, min(link) AS weakest
ORDER BY weakest DESC, path
LIMIT $top
