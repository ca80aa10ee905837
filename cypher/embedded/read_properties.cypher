// Some properties of the nodes of one kind that have any of them.
MATCH (n:<<label>>)
WHERE <<any>>
RETURN n.<<key>>, <<properties>>
