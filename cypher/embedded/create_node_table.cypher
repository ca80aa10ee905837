// One table for each kind of node.
CREATE NODE TABLE <<label>> (<<columns>>, PRIMARY KEY (<<key>>))
