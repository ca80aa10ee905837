// How many labels, properties and links analysts added to our nodes of one kind: those with a key in $keys, or all.
MATCH (n:<<label>>|<<former>>|TermweaveRetired {workspace: $workspace})
WHERE n.termweave_id = id(n) AND coalesce(n.termweave_label, '<<label>>') = '<<label>>'
  AND ($keys IS NULL OR n.<<key>> IN $keys)
WITH collect(n) AS nodes, sum(size(labels(n)) - 1 + size([key IN keys(n) WHERE NOT key IN $ours])) AS on_nodes
CALL (nodes) {
  UNWIND nodes AS n
  MATCH (n)-[r]-()
  WITH r, CASE WHEN r.termweave_id = id(r)
               THEN size([key IN keys(r) WHERE NOT key IN coalesce($edges[type(r)], $edge_marks)]) ELSE 1 END AS added
  WHERE added > 0
  WITH DISTINCT r, added
  RETURN sum(added) AS on_edges
}
RETURN on_nodes + on_edges AS additions
