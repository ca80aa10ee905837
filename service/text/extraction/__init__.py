"""Find the identifiers that texts hold, each in one normal form."""
