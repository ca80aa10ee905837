// The retired nodes of one kind that analysts added to or linked, each with the node that takes its place, if any.
MATCH (old:TermweaveRetired {workspace: $workspace, termweave_label: '<<label>>'})
WHERE size(labels(old)) > 1 OR any(key IN keys(old) WHERE NOT key IN $ours) OR elementId(old) IN $linked
WITH old, coalesce($renamed[toStringOrNull(old.<<key>>)], old.<<key>>) AS key
OPTIONAL MATCH (new:<<label>> {workspace: $workspace, build: $build, <<key>>: key})
USING INDEX new:<<label>>(workspace, build, <<key>>)
WHERE new.termweave_id = id(new)
RETURN elementId(old) AS old, elementId(new) AS replacement
