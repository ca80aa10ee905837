"""Files to records. `walk.read` is the way in; each other module reads one family of formats."""
