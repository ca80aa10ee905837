// Move analysts' labels and properties from each former node to the one that $moves gives for it. They are removed
// first, so that analysts' own uniqueness constraints hold. Where a property differs, the second value gets its node's
// key after its name.
UNWIND keys($moves) AS node
CALL (node) {
  MATCH (old) WHERE elementId(old) = node
  WITH old, properties(old) AS values,
       [label IN labels(old) WHERE label <> '<<former>>'] AS labels,
       [key IN keys(old) WHERE NOT key IN $ours] AS keys
  REMOVE old:$(labels)
  FOREACH (key IN keys | REMOVE old[key])
  WITH values, labels, keys
  MATCH (new) WHERE elementId(new) = $moves[node]
  WITH new, values, labels, keys, [key IN keys WHERE new[key] <> values[key]] AS taken
  SET new:$(labels)
  FOREACH (key IN keys | SET new[CASE WHEN key IN taken THEN key + '_' + values.<<key>> ELSE key END] = values[key])
}
