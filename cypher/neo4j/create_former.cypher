// Make a node for the additions on each of those that the new build lacks.
UNWIND $nodes AS node
MATCH (old) WHERE elementId(old) = node AND old.<<key>> IS NOT NULL
CALL (old) {
  OPTIONAL MATCH (held:<<former>> {workspace: $workspace, <<key>>: old.<<key>>})
  USING INDEX held:<<former>>(<<key>>)
  WHERE held.termweave_id = id(held)
  FOREACH (_ IN CASE WHEN held IS NULL THEN [1] END |
    CREATE (new:<<former>> {workspace: $workspace, <<key>>: old.<<key>>, termweave: true})
    SET new.termweave_id = id(new))
}
MATCH (former:<<former>> {workspace: $workspace, <<key>>: old.<<key>>})
USING INDEX former:<<former>>(<<key>>)
WHERE former.termweave_id = id(former)
RETURN node AS old, elementId(former) AS replacement
