// Give our unmarked nodes of one label their own id, which no copy can share. Among nodes that look alike, one that
// has none of our edges while another has is an analyst's copy.
MATCH (n:<<label>> {workspace: $workspace})
WHERE n.build = $build OR n.termweave = true OR n.termweave_label IS NOT NULL
WITH <<likeness>> AS likeness, collect({node: n, linked: EXISTS { (n)-[{termweave: true}]-() }}) AS alike
WITH alike, any(each IN alike WHERE each.linked) AS linked
UNWIND [each IN alike WHERE each.linked = linked | each.node] AS n
SET n.termweave_id = id(n)
RETURN id(n) AS node, COUNT { (n)-->() } AS edges
