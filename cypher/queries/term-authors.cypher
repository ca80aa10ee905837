// The authors who use a term in the most documents. Copies of one text count for its first occurrence's author.
// $term: str - the term, as the graph spells it
// $top: int = 25 - how many authors
MATCH (t:Term {workspace: $workspace, text: $term})<-[r:MENTIONS]-(d:Document {workspace: $workspace})
WHERE d.build = t.build AND d.author IS NOT NULL
  AND t.termweave_id = id(t) AND d.termweave_id = id(d)  // neo4j only
RETURN d.author AS author, count(r) AS documents, sum(r.count) AS mentions
ORDER BY documents DESC, mentions DESC, author
LIMIT $top
