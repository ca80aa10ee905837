// The nodes of one kind that graph format 1 wrote: live, former, or left over from a killed load. Among nodes that look
// alike, one that has none of our edges while another has is an analyst's copy.
MATCH (n:<<label>>|<<former>>|TermweaveStaged|TermweaveRetired {workspace: $workspace})
WHERE coalesce(n.termweave_label, '<<label>>') = '<<label>>' AND n.<<key>> IS :: STRING NOT NULL
  AND (n.build IN [$build, $current] OR n.termweave = true OR n.termweave_label IS NOT NULL)
WITH CASE WHEN n:<<label>> THEN <<likeness>> ELSE elementId(n) END AS likeness,
     collect({node: n, linked: EXISTS { (n)-[{termweave: true}]-() }}) AS alike
WITH alike, any(each IN alike WHERE each.linked) AS linked
UNWIND [each IN alike WHERE each.linked = linked | each.node] AS n
RETURN elementId(n) AS node, n.<<key>> AS key, n:<<label>> AS live, COUNT { (n)-->() } AS edges
