"""A YARA rule for each query. YARA itself runs them over the corpus, and each rule records how it did."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Mask
from termweave.service.expansion.exports.export import Export
from termweave.service.expansion.exports.word_sizes import size_per_word
from termweave.service.expansion.exports.yara_patterns import bytes_after, escaped, whole_words, words_after
from termweave.service.search.query import Near, Query, write
from termweave.service.storage.names import slug
from termweave.service.storage.stamps import digest
from termweave.service.text.tokenise import UNSPACED

_OPERATORS = {"AND": "and", "OR": "or", "NOT": "not"}
_LONGEST_STEM = 80
"""A rule's name has at most 128 characters."""


def rules(export: Export) -> str:
    """Write the rules. Their names end in a hash of the export, so that those of several compile together."""
    bodies = {rank: _Rule(export).body(query) for rank, query in export.queries.items()}
    differences = export.compare("YARA", _scan(export, bodies))
    stem = slug([export.name], identifier=True, longest=_LONGEST_STEM)
    mark = digest([export.name, export.run.spec.seeds, bodies])[:8]
    return "\n".join(
        f"rule termweave_{stem}_{rank}_{mark}\n{{\n    meta:\n"
        f'        query = "{escaped(write(export.queries[rank]))}"\n'
        f"        search_hits = {difference.hits}\n"
        f"        missed = {difference.missed}\n"
        f"        added = {difference.added}\n"
        f"{bodies[rank]}}}\n"
        for rank, difference in differences.items()
    )


class _Rule:
    """Gathers the strings that a condition names."""

    def __init__(self, export: Export) -> None:
        self._export = export
        self._names: dict[tuple[str, ...], str] = {}

    def body(self, query: Query) -> str:
        """Write the strings and the condition."""
        condition = write(query, lambda term: f"any of {self._strings([term])}", _OPERATORS, self._near)
        strings = "".join(
            f"        {name}_{number} = {pattern}\n"
            for patterns, name in self._names.items()
            for number, pattern in enumerate(patterns, 1)
        )
        return f"    strings:\n{strings}    condition:\n        {condition}\n"

    def _near(self, near: Near) -> str:
        """Each side is matched once more with the gap that may follow it, and the other side must start in that."""
        if pl.Series(self._spellings([*near.left, *near.right])).str.contains(UNSPACED).any():
            size = size_per_word(self._export.snapshot.build.index, lambda texts: texts.str.len_bytes())
            tail = bytes_after(round(near.gap * size))
        else:
            tail = words_after(near.gap)
        orders = (
            f"for any of {self._strings(first, tail)} : "
            f"(# > 0 and for any i in (1..#) : (any of {self._strings(second)} in (@[i] + 1..@[i] + ![i])))"
            for first, second in ((near.left, near.right), (near.right, near.left))
        )
        return f"({' or '.join(orders)})"

    def _strings(self, terms: Sequence[str], tail: str | None = None) -> str:
        patterns = tuple(whole_words(self._spellings(terms), tail))
        return f"({self._names.setdefault(patterns, f'$t{len(self._names) + 1}')}_*)"

    def _spellings(self, terms: Sequence[str]) -> list[str]:
        return [spelling for term in terms for spelling in self._export.spellings[term]]


def _scan(export: Export, bodies: Mapping[str, str]) -> dict[str, Mask]:
    import yara

    try:
        compiled = yara.compile(sources={rank: f"rule query {{\n{body}}}" for rank, body in bodies.items()})
    except yara.Error as error:
        raise InputError(f"YARA cannot take these queries ({error}). Shorten the longest phrase.") from error
    found = {rank: np.zeros(export.snapshot.build.index.documents, bool) for rank in bodies}
    for numbers, texts in export.texts():
        for number, text in zip(numbers, texts, strict=True):
            for match in compiled.match(data=text.encode()):
                found[match.namespace][number] = True
    return found
