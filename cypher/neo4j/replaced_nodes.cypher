// The former nodes of one kind whose key, or the key that $renamed gives for it, a live node has.
MATCH (former:<<former>> {workspace: $workspace})
WHERE former.termweave_key = $workspace + '/' + former.<<key>>
WITH former, coalesce($renamed[toStringOrNull(former.<<key>>)], former.<<key>>) AS key
MATCH (live:<<label>> {<<key>>: key})
USING INDEX live:<<label>>(<<key>>)
WHERE live.termweave_key = $workspace + '/' + key AND live.workspace = $workspace
RETURN elementId(former) AS former, elementId(live) AS live
