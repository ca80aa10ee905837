// Make some of our nodes former: they keep only their key, their marks and what analysts added.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.node AND n.termweave_key = row.mark
REMOVE n:<<label>>
SET n:<<former>>, n += $nulls
RETURN count(n) AS done
