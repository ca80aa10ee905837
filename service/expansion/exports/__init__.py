"""Hand an expansion to other tools, and count where they will differ from `search`. docs/export.md is the manual."""
