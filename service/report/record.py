"""The record in a report of all that its queries came from, and computing them again from it."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.service.build.snapshot import Snapshot
from termweave.service.expansion import runs
from termweave.service.expansion.saved import Run, run_of
from termweave.service.storage.settings import Settings

STOP_WORDS_FILE = "stop-words.txt"


def written(run: Run, history: Sequence[Run]) -> str:
    """Return a run as ASCII JSON, after the run of its `history` whose queries it preferred, if there is one."""
    alike = [earlier for earlier in history if earlier.spec == run.spec and earlier.corpus != run.corpus]
    return json.dumps([asdict(one) for one in (*alike[-1:], run)])


def repeat(path: Path, snapshot: Snapshot) -> pl.DataFrame:
    """Compute a report's queries from its record and today's documents. It is an error unless all come out the same."""
    recorded = _read(path)
    run = recorded[-1]
    if run.corpus != snapshot.corpus.hash:
        raise WorkspaceError(
            f"This workspace does not hold the report's documents: its corpus hash is {snapshot.corpus.hash[:12]}, "
            f"and the report's is {run.corpus[:12]}. Ingest the same files, and no others, into a new workspace."
        )
    if (settings := Settings(**run.settings)) != snapshot.build.settings:
        raise WorkspaceError(f"The report's build had other settings. First run: {build_command(settings)}")
    return runs.replay(recorded, snapshot, advice="The report's queries can still be run with `termweave search`.")


def build_command(settings: Settings) -> str:
    """Return the command that builds with just these settings."""
    words = ["termweave", "build"]
    for key, value in asdict(settings).items():
        flag = key.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif key == "stop_words":
            words += [f"--{flag}", STOP_WORDS_FILE] if value else []
        else:
            words += [f"--{flag}", ",".join(value) if isinstance(value, tuple) else str(value)]
    return shlex.join(words)


def _read(path: Path) -> list[Run]:
    from lxml import etree, html

    try:
        page = html.fromstring(path.read_bytes(), parser=html.HTMLParser(huge_tree=True))
        recorded = [run_of(fields) for fields in json.loads(page.findtext(".//code[@id='record']") or "")]
        Settings(**recorded[-1].settings)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give the report's file.") from error
    except (etree.LxmlError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} holds no record of an expansion. Give the unchanged file that `termweave report` wrote, "
            "with a --seed or a --name."
        ) from error
    return recorded
