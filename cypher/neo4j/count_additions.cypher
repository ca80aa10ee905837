// How many labels and properties analysts added to some nodes.
UNWIND $nodes AS node
MATCH (n) WHERE elementId(n) = node
RETURN sum(size(labels(n)) - 1 + size([key IN keys(n) WHERE NOT key IN $ours])) AS additions
