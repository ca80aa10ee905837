// Delete the former nodes that hold nothing but their three own properties, or all of them if $purge.
MATCH (former:<<former>> {workspace: $workspace, termweave: true})
WHERE $purge OR (size(labels(former)) = 1 AND size(keys(former)) = 3 AND NOT EXISTS { (former)--() })
DETACH DELETE former
