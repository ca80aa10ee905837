"""The command line: parse, call the service, print."""

from termweave.cli.app import app, main

__all__ = ["app", "main"]
