"""From seed words to ranked search queries."""
