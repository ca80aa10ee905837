"""The stored documents: each text once, and every place where it was found."""
