"""Collect the text of web pages. docs/collect.md is the manual."""
