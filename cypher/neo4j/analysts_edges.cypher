// The edges of retired nodes that analysts made, or added properties to. $widths gives the number of properties on
// each of our own types. The second half finds edges that start at a node which is staying.
MATCH (a:TermweaveRetired {workspace: $workspace})-[r]->(b)
WHERE r.termweave IS NULL OR size(keys(r)) > coalesce($widths[type(r)], 0)
RETURN elementId(r) AS edge, elementId(a) AS source, elementId(b) AS target, type(r) AS type,
       r.termweave IS NOT NULL AS marked
UNION ALL
MATCH (a)-[r]->(b:TermweaveRetired {workspace: $workspace})
WHERE (NOT a:TermweaveRetired OR a.workspace <> $workspace) AND (r.termweave IS NULL OR $widths[type(r)] IS NULL)
RETURN elementId(r) AS edge, elementId(a) AS source, elementId(b) AS target, type(r) AS type,
       r.termweave IS NOT NULL AS marked
