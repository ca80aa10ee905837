// Our edges of one type from the expansions to nodes of one kind, by the keys of their ends.
MATCH (a:Expansion|FormerExpansion {workspace: $workspace})-[r:<<type>>]->(b:<<label>>|<<former>>)
WHERE r.termweave_id = a.termweave_id - b.termweave_id
  AND a.termweave_key = $workspace + '/' + a.name AND b.termweave_key = $workspace + '/' + b.<<key>>
WITH a, collect(elementId(r)) AS edge, collect(CASE WHEN b:<<label>> THEN b.<<key>> ELSE false END) AS target,
     <<properties>>
RETURN collect([a.name, edge, target, <<names>>]) AS sources
