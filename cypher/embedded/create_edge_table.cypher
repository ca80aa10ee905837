// One table for each type of edge. It may join several pairs of labels.
CREATE REL TABLE <<type>> (<<columns>>)
