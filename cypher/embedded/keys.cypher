// Those of some keys that nodes of one kind have.
LOAD FROM '<<path>>'
MATCH (n:<<label>> {<<key>>: `key`})
RETURN n.<<key>>
