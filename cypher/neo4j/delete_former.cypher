// Delete the former nodes that hold nothing but their key and marks, or all of them if $everything.
MATCH (former:<<former>> {workspace: $workspace})
WHERE former.termweave_id = id(former)
  AND ($everything OR (size(labels(former)) = 1 AND NOT EXISTS { (former)--() }
    AND all(key IN keys(former) WHERE key IN ['<<key>>', 'workspace', 'termweave', 'termweave_id'])))
DETACH DELETE former
