// The values of the edges of one type from some nodes, with each target's mark, or -1 if the edge's own does not fit.
// Lists of numbers are much faster to export than rows. `collect` drops nulls, so false stands for a missing value.
UNWIND range(0, size($nodes) - 1) AS at
MATCH (a) WHERE elementId(a) = $nodes[at]
WITH a, at, $marks[at] AS mark
CALL (a, mark) {
  MATCH (a)-[r:<<type>>]->(b)
  WITH r, mark, b.termweave_id AS target
  RETURN collect(CASE WHEN r.termweave_id + target = mark THEN target ELSE -1 END) AS target, <<properties>>
}
RETURN collect([at, target, <<names>>]) AS sources
