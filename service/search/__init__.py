"""Boolean search over every word of the corpus."""
