"""From text to tokens, terms and a search index."""
