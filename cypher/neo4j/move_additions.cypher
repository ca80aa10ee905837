// Move analysts' labels and properties from each retired node to its replacement, if it has one. They are removed
// first, so that analysts' own uniqueness constraints hold, and so that running this again brings nothing back.
// Where two nodes become one and a property differs, the second value gets its node's key after its name.
UNWIND $moves AS move
CALL (move) {
  MATCH (old) WHERE elementId(old) = move.old
  WITH old, properties(old) AS values,
       [label IN labels(old) WHERE label <> 'TermweaveRetired'] AS labels,
       [key IN keys(old) WHERE NOT key IN $ours] AS keys
  REMOVE old:$(labels)
  FOREACH (key IN keys | REMOVE old[key])
  WITH values, labels, keys
  MATCH (new) WHERE elementId(new) = move.replacement
  WITH new, values, labels, keys, [key IN keys WHERE new[key] <> values[key]] AS taken
  SET new:$(labels)
  FOREACH (key IN keys | SET new[CASE WHEN key IN taken THEN key + '_' + values.<<key>> ELSE key END] = values[key])
}
