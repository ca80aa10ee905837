"""Load `sample(1)`, or forget some terms and all documents, and die by SIGKILL just after a statement.

killed_load.py URI WORKSPACE STATEMENT committed|open|batched [TERM...]

With `batched`, the change is too large for one transaction, and the statement is committed.
"""

import os
import signal
import sys

from graphs import HOME, sample

from termweave.loaders.stores.server import Neo4jStore, loading
from termweave.loaders.stores.server.connection import Connection, Transaction

uri, workspace, fatal, moment, *terms = sys.argv[1:]
run, write = Transaction.run, Connection.write
reached = []


def run_then_die(self, name, /, *parts, **parameters):
    rows = run(self, name, *parts, **parameters)
    if name == fatal:
        reached.append(self)
        if moment == "open":
            os.kill(os.getpid(), signal.SIGKILL)
    return rows


def commit_then_die(self, work):
    used = []
    result = write(self, lambda tx: used.append(tx) or work(tx))
    if used[-1] in reached:
        os.kill(os.getpid(), signal.SIGKILL)
    return result


Transaction.run, Connection.write = run_then_die, commit_then_die
if moment == "batched":
    loading.MOST_AT_ONCE = 0
store = Neo4jStore(uri, workspace_id=workspace, name=workspace, home=HOME)
if terms:
    store.forget(documents_kept=[], erased={"Term": terms})
else:
    store.load(sample(1))
