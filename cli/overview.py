"""The first page of `--help`: the commands, grouped along the analyst's path."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Start here": ("demo", "run", "serve"),
    "Bring documents in": ("ingest", "collect", "sources", "skipped", "remove", "build", "status"),
    "Look around": ("search", "show", "rank", "communities", "identifiers", "trend", "rising", "shift"),
    "Grow seeds into queries": ("expand", "explain", "aliases", "expansions", "compare", "replay", "evaluate"),
    "Review and audit": ("judge", "triage", "audit", "classify"),
    "Hand over": ("results", "report", "repeat", "export", "export-graph"),
    "Work in the graph": ("query", "steer", "workspaces", "browser-files", "unload"),
    "Work offline": ("fetch-models",),
}


class Overview(TyperGroup):
    """Typer groups commands only with Rich, which would double the time that `--help` takes."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            rows = [(name.ljust(width), self._summary(name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)

    def _summary(self, name: str) -> str:
        return str(self.commands[name].help).splitlines()[0]
