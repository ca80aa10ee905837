"""A term's aliases as rows, with what an analyst needs to judge each."""

from itertools import islice

import numpy as np
import polars as pl

from termweave.service.analysis.aliases.ranking import STRONG, Alias, is_listed, rank_aliases
from termweave.service.analysis.focus import make_focus
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints

ROWS = pl.Schema(
    {
        "term": pl.String(),
        "kind": pl.String(),
        "score": pl.Float64(),
        "strong": pl.Boolean(),
        "stated": pl.Boolean(),
        **dict.fromkeys(("documents", "total", "shared"), pl.Int64()),
        "term_context": pl.String(),
        "alias_context": pl.String(),
        "term_id": pl.String(),
        "ids": pl.List(pl.String),
    }
)
RESPELLING, RARE, ORDINARY = "respelling", "rare word", "ordinary word"
_SHOWN = 7
"""Tokens on either side."""
_LONGEST_TOKEN = 40


def alias_table(snapshot: Snapshot, term: str, top: int) -> pl.DataFrame:
    """Return the `ROWS` of a word or phrase, best first. Excluded terms are left out."""
    build, units = snapshot.build, snapshot.build.units
    focus = make_focus(build, [term])
    ranked = rank_aliases(build, focus.seeds[0])
    excluded = snapshot.statements.excluded
    banned = set(build.index.signatures(excluded)) if excluded else set()
    allowed = (alias for alias in ranked if not banned or build.index.signatures([alias.text])[0] not in banned)
    aliases = list(islice(allowed, top or None))
    postings, ids = build.index.count([alias.text for alias in aliases]), snapshot.corpus.documents["id"]
    rows = []
    for at, alias in enumerate(aliases):
        holding, kind = np.sort(postings[[at]].indices), _kind(build, alias)
        documents = units.independent[units.group_of_passage[alias.passages]]
        if kind != ORDINARY:
            documents = np.concatenate([documents, holding])
        documents = documents[np.sort(np.unique(documents, return_index=True)[1])]
        counts = len(documents), len(holding), int(focus.seeded[holding].sum())
        contexts = _context(build, *alias.like_use), _context(build, *alias.use)
        sources = ids[int(_document_at(build, alias.like_use[0])[0])], ids.gather(documents).to_list()
        rows.append(
            (alias.text, kind, alias.score, alias.score >= STRONG, alias.is_stated, *counts, *contexts, *sources)
        )
    return pl.DataFrame(rows, ROWS, orient="row")


def _kind(build: Build, alias: Alias) -> str:
    """An ordinary word is one with other uses in the corpus, or one that the English word lists have."""
    if is_listed(build, alias.text):
        return ORDINARY
    if alias.is_respelling:
        return RESPELLING
    return ORDINARY if alias.has_other_uses else RARE


def _document_at(build: Build, position: int) -> Ints:
    return build.index.tokens.document_of(np.array([position]))


def _context(build: Build, start: int, end: int) -> str:
    tokens, document = build.index.tokens, _document_at(build, start)
    first = np.maximum(start - _SHOWN, tokens.offsets[document])
    last = np.minimum(end + _SHOWN, tokens.offsets[document + 1])
    return str(tokens.text(first, last - first, longest=_LONGEST_TOKEN).item())
