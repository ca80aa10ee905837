"""The report: its data, layout and template."""
