// A former node whose key is in the build again, or was replaced by one that is, is retired, so that its additions
// pass to the new node.
MATCH (former:<<former>> {workspace: $workspace})
WHERE former.termweave_id = id(former)
WITH former, coalesce($renamed[toStringOrNull(former.<<key>>)], former.<<key>>) AS key
MATCH (new:<<label>> {workspace: $workspace, build: $build, <<key>>: key})
USING INDEX new:<<label>>(workspace, build, <<key>>)
WHERE new.termweave_id = id(new)
REMOVE former:<<former>>, former.termweave
SET former:TermweaveRetired, former.termweave_label = '<<label>>'
