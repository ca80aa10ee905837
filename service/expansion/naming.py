"""Find the saved expansion of some seeds, or a name for a new one."""

from collections.abc import Collection, Sequence
from itertools import chain, count

from termweave.service.build.stored import Build
from termweave.service.expansion import saved
from termweave.service.storage.folder import Folder
from termweave.service.storage.names import slug


def saved_name(folder: Folder, build: Build, seeds: Sequence[str]) -> str | None:
    """Name the expansion last saved with these seeds, in any order and in any form that search takes for the same."""
    wanted = set(build.index.signatures(seeds))
    runs = {name: saved.find_run(folder, name) for name in saved.names(folder)}
    alike = [name for name, run in runs.items() if _has_seeds(build, run.spec.seeds, wanted)]
    return max(alike, key=lambda name: runs[name].time, default=None)


def free_name(seeds: Sequence[str], taken: Collection[str]) -> str:
    """Make a name of the seeds. Those `taken` are case-folded, as some file systems would have them.

    >>> free_name(["Steam engine"], {"steam-engine"})
    'steam-engine-2'
    """
    stem = slug([" ".join(seeds)], longest=40).lstrip("-")
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in taken)


def _has_seeds(build: Build, seeds: Sequence[str], signatures: set[str]) -> bool:
    return bool(seeds) and set(build.index.signatures(seeds)) == signatures
