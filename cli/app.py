"""The `termweave` program."""

import logging
import os
import sys
from collections.abc import Callable

import typer

from termweave.cli import (
    build,
    classify,
    collect,
    cypher,
    demo,
    evidence,
    expand,
    graph,
    ingest,
    jobs,
    judge,
    leads,
    offline,
    review,
    search,
    steer,
    web,
)
from termweave.cli.groups import with_groups
from termweave.cli.overview import Overview
from termweave.cli.terminal import NoteHandler, note
from termweave.loaders.errors import TermweaveError

app = typer.Typer(
    cls=Overview,
    help="Turn a pile of text into a term graph, and grow seed words into the queries that find what they miss.",
    epilog="`termweave COMMAND --help` gives its options. docs/tutorial.md follows a case from files to a report.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    expand.run,
    *ingest.COMMANDS,
    *build.COMMANDS,
    *expand.COMMANDS,
    *search.COMMANDS,
    *evidence.COMMANDS,
    *leads.COMMANDS,
    judge.judge,
    review.results,
    *jobs.COMMANDS,
    *cypher.COMMANDS,
    *graph.COMMANDS,
    *web.COMMANDS,
    collect.collect,
    offline.fetch_models,
)
for command in COMMANDS:
    app.command()(with_groups(command))
app.add_typer(review.audit, name="audit")
app.add_typer(steer.app, name="steer")
app.add_typer(classify.app, name="classify")


def main() -> None:
    """Run a command. A failure is one message on standard error, and exit status 1."""
    logging.getLogger("termweave").addHandler(NoteHandler())
    try:
        app(prog_name="termweave")
    except TermweaveError as error:
        note(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        note(f"Error: {error.strerror or error}{f': {os.fsdecode(error.filename)}' if error.filename else ''}")
        sys.exit(1)
