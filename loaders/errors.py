"""Failures that a user can act on. Each message names the cause and the remedy."""


class TermweaveError(Exception):
    """The base of every error that termweave raises on purpose."""


class InputError(TermweaveError):
    """A file, option, seed or query cannot be used as given."""


class WorkspaceError(TermweaveError):
    """The workspace is missing, busy, empty or of an unknown format."""


class StoreError(TermweaveError):
    """The graph database is unreachable, or refused or failed a request."""
