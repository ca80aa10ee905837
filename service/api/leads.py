"""The Python API for identifiers and aliases."""

from typing import get_args

import numpy as np
import polars as pl

from termweave.service.analysis.focus import make_focus
from termweave.service.api.base import Base, Phrases, retry_on_rebuild
from termweave.service.build.identifiers import identifiers_of
from termweave.service.expansion import saved
from termweave.service.review.found import found_set
from termweave.service.search.fields import FieldMatcher
from termweave.service.search.query import parse
from termweave.service.storage.settings import require_at_least, require_choice
from termweave.service.text.extraction.kinds import IdentifierKind


class Leads(Base):
    """The methods of `Workspace` that find what to follow up."""

    @retry_on_rebuild
    def identifiers(
        self,
        query: str | None = None,
        *,
        kind: IdentifierKind | None = None,
        name: str | None = None,
        seeds: Phrases = (),
        top: int = 20,
    ) -> pl.DataFrame:
        """List the identifiers that mark some documents, strongest first, or else the commonest of the corpus.

        The documents are those that match `query`, that the expansion `name` has found, and that hold one of `seeds`,
        as far as these are given. Each `identifier` has its `kind`, how many of those `documents` hold it, their `hits`
        (copies included), the `total` of documents in the corpus that hold it, and a log-likelihood ratio as `score`.
        """
        from termweave.service.analysis.identifiers import rank_identifiers

        require_at_least("top", top, 0)
        if kind is not None:
            require_choice("kind", kind, get_args(IdentifierKind))
        corpus, build = self._builds.open()
        conditions = []
        if query is not None:
            parsed = parse(query)
            matches = FieldMatcher(corpus, build.index, build.documents, parsed).matches(parsed)
            conditions.append(np.bincount(build.units.document_of[matches], minlength=len(build.units.copies)) > 0)
        if name is not None:
            judgements = saved.load(self._folder, name.partition("@")[0]).in_force()
            conditions.append(found_set(corpus, build, saved.find_run(self._folder, name), judgements).is_found)
        if seeds:
            conditions.append(make_focus(build, seeds).seeded)
        found = identifiers_of(self._builds.derived, corpus, build, private=True)
        if kind is not None:
            found = found.select((found.table["kind"] == kind).to_numpy())
        inside = np.logical_and.reduce(conditions) if conditions else None
        return rank_identifiers(found, build.units, inside)[: top or None]

    @retry_on_rebuild
    def aliases(self, term: str, *, top: int = 20) -> pl.DataFrame:
        """List the words that are used in the place of a word or phrase, likeliest first.

        Each `term` has a `kind` (respelling, rare word or ordinary word), a `score` that only ranks, and whether that
        is `strong`. It is used that way in the `documents` with these `ids`, of a `total` that hold it, of which some
        are `shared` with the term asked about. `alias_context` is its likest use, and `term_context` the like use of
        the term, from the document `term_id`. `stated` means that a text gives it as another name.
        """
        from termweave.service.analysis.aliases.table import alias_table

        require_at_least("top", top, 0)
        return alias_table(self._graph.snapshot(), term, top)
