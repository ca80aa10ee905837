"""Answers that are files, and the warnings that go with them."""

import json
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl
from fastapi import Response

from termweave.service.storage.spreadsheet import to_csv

_MOST_WARNINGS = 25
"""More could pass the size that clients allow a header."""


def download(text: str, name: str, media_type: str, warnings: Sequence[str] = ()) -> Response:
    """Answer with a file to save."""
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    if warnings:
        more = len(warnings) - _MOST_WARNINGS
        rest = [f"{more:,} more warnings are in the service's terminal."] if more > 0 else []
        headers["termweave-warnings"] = json.dumps([*warnings[:_MOST_WARNINGS], *rest])
    return Response(text, media_type=media_type, headers=headers)


def download_table(table: pl.DataFrame, name: str) -> Response:
    """Answer with CSV that a spreadsheet opens as text."""
    return download(to_csv(table.columns, table.to_dicts()), name, "text/csv")


@contextmanager
def gathered_warnings() -> Iterator[list[str]]:
    """Note what this thread logs as a warning. It is logged as usual too."""
    logger, thread, warnings = logging.getLogger("termweave"), threading.get_ident(), list[str]()

    def note(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return True

    logger.addFilter(note)
    try:
        yield warnings
    finally:
        logger.removeFilter(note)
