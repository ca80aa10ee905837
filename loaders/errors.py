"""Failures that a user can act on. Each message names the cause and the remedy."""


class TermweaveError(Exception):
    """The base of every error that termweave raises on purpose."""


class InputError(TermweaveError):
    """A file, option, seed or query cannot be used as given."""


class WorkspaceError(TermweaveError):
    """The workspace is missing, busy, empty or of an unknown format."""


class StoreError(TermweaveError):
    """The graph database is unreachable, or refused or failed a request."""


class LossError(InputError):
    """A request would destroy an analyst's work, and was not confirmed. Nothing was changed."""

    def __init__(self, loss: str) -> None:
        super().__init__(f"{loss} Nothing was changed. Add --yes to go ahead.")
        self.loss = loss
