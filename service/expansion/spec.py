"""Everything that an analyst has said about one expansion."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from termweave.service.expansion.options import Model, ModelOptions, Width
from termweave.service.search.query import listed
from termweave.service.storage.settings import require_at_least, require_choice

Kind = Literal["term", "document"]

log = logging.getLogger("termweave")


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """One verdict. An undone one stays on record, and counts for nothing."""

    number: int
    kind: Kind
    subject: str
    """The term, or the document's id."""
    hash: str | None = None
    """The document's text, which outlasts its id."""
    accepted: bool
    author: str
    time: str
    undone_by: str | None = None
    undone_time: str | None = None
    settles: bool = False
    """Whether it ends a disagreement between reviewers."""

    @property
    def about(self) -> tuple[str, str]:
        """What it is a verdict on."""
        return self.kind, self.hash or self.subject


class Selection(NamedTuple):
    """What an analyst's Cypher gave: seeds, or the hashes of the documents that stand in for the seeds' own."""

    cypher: str
    seeds: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ExpansionSpec:
    """With a build, this decides an expansion's rows."""

    seeds: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    model: Model = "auto"
    width: Width = "medium"
    top: int = 20
    options: ModelOptions = field(default_factory=ModelOptions)
    judgements: tuple[Judgement, ...] = ()
    """Those in force, oldest first."""
    focus: tuple[str, ...] = ()
    """The hashes of the documents that stand in for the seeds' own."""
    cypher: str | None = None
    """The statement that gave the seeds or the focus. It is a record, and is not run again."""

    def __post_init__(self) -> None:
        require_choice("model", self.model, get_args(Model))
        require_choice("width", self.width, get_args(Width))
        require_at_least("top", self.top, 0)

    def judged_terms(self, *, accepted: bool) -> list[str]:
        """Return the terms with this verdict."""
        return [item.subject for item in self.judgements if item.kind == "term" and item.accepted == accepted]

    def before_documents(self) -> "ExpansionSpec":
        """Keep only what decides a topic's ranking before the verdicts on documents."""
        terms = tuple(item for item in self.judgements if item.kind == "term")
        return ExpansionSpec(seeds=self.seeds, exclude=self.exclude, judgements=terms, focus=self.focus)

    def revised(
        self, seeds: Sequence[str], exclude: Sequence[str], selection: Selection | None = None, **choices: Any
    ) -> "ExpansionSpec":
        """Apply the choices that are not None. Exclusions add up, unless the seeds are named again."""
        earlier, exclude = self, listed(exclude)
        if seeds or selection:
            if dropped := [term for term in self.exclude if term not in exclude]:
                log.warning("With the seeds named again, the expansion no longer excludes: %s.", ", ".join(dropped))
            earlier = ExpansionSpec(seeds=listed(seeds), judgements=self.judgements)
        if selection:
            earlier = replace(earlier, seeds=selection.seeds, focus=selection.documents, cypher=selection.cypher)
        given = {key: value for key, value in choices.items() if value is not None}
        given["model"] = str(given.get("model", earlier.model))
        return replace(earlier, exclude=listed((*earlier.exclude, *exclude)), **given)
