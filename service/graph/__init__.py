"""Co-occurrence, centrality and communities: maths only."""
