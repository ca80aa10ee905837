"""The term co-occurrence graph and the scores of its terms."""
