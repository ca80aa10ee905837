"""The Python API for identifiers and aliases."""

from termweave.service.api.base import Base


class Leads(Base):
    """The methods of `Workspace` that find what to follow up."""
