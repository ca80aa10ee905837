"""The Python API. Each method checks its arguments, takes one state of the workspace, and hands the work on."""

from termweave.service.api.desk import Desk
from termweave.service.api.documents import Documents
from termweave.service.api.expanding import Expanding
from termweave.service.api.leads import Leads
from termweave.service.api.querying import Querying
from termweave.service.api.reviewing import Reviewing
from termweave.service.api.structure import Structure


class Workspace(Documents, Desk, Expanding, Reviewing, Leads, Structure, Querying):
    """One folder of documents, and everything built from them.

    The graph goes into an embedded file unless `neo4j` names a server. Credentials default to NEO4J_USERNAME,
    NEO4J_PASSWORD and NEO4J_DATABASE. Long steps run in `workers` processes, or on the Dask cluster at `scheduler`.
    Tables come back as Polars data frames; a `top` of 0 means all rows. Where a method takes a `name`, that saved
    expansion gives the judgements, and whatever else is not given.
    """
