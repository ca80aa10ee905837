"""Find the words that are used in a term's place. docs/leads.md gives the steps."""
