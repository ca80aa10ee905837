// A former node whose key is in the build again is retired, so that its additions pass to the new node.
MATCH (former:<<former>> {workspace: $workspace, termweave: true})
MATCH (new:<<label>> {workspace: $workspace, build: $build, <<key>>: former.<<key>>})
USING INDEX new:<<label>>(workspace, build, <<key>>)
REMOVE former:<<former>>, former.termweave
SET former:TermweaveRetired, former.termweave_label = '<<label>>'
