// Make a former term for each of some words that has no node, so that a statement about it has a place.
UNWIND $rows AS row
WITH row
WHERE NOT EXISTS { (:Term {text: row.text, termweave_key: row.termweave_key}) }
MERGE (former:FormerTerm {text: row.text, termweave_key: row.termweave_key})
  ON CREATE SET former += row
