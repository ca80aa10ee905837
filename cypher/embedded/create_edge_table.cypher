// One table for each kind of edge.
CREATE REL TABLE <<type>> (FROM <<source>> TO <<target>>, <<columns>>)
