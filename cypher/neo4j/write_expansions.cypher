// Create, update or bring back the node of each saved expansion.
UNWIND $rows AS row
OPTIONAL MATCH (held:Expansion|FormerExpansion {workspace: $workspace, name: row.name})
WHERE held.termweave_id = id(held)
CALL (held) {
  WITH * WHERE held IS NOT NULL
  RETURN held AS e
  UNION
  WITH * WHERE held IS NULL
  CREATE (e {workspace: $workspace})
  RETURN e
}
REMOVE e:FormerExpansion
SET e:Expansion, e += row, e.build = $build, e.termweave = true, e.termweave_id = id(e)
