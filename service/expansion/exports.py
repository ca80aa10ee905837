"""Hand an expansion to other tools. They do not lemmatise, so each term is written as the spellings in the text."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from termweave.service.analysis.spellings import spellings
from termweave.service.analysis.variants import variants
from termweave.service.build.stored import Build
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.saved import Run
from termweave.service.search.index import Index
from termweave.service.search.query import Near, Operation, Query, either, parse, phrases, write
from termweave.service.storage.names import slug
from termweave.service.storage.spreadsheet import to_csv
from termweave.service.text.tokens import Mark

_SAMPLE_TOKENS = 100_000


@dataclass(frozen=True)
class Export:
    """An expansion's rows, with the spellings of their terms."""

    name: str
    seeds: Query | None
    rows: Sequence[Mapping[str, Any]]
    spellings: dict[str, list[str]]
    bytes_per_word: float
    """In the corpus, spaces and punctuation included."""

    @property
    def queries(self) -> list[Query]:
        """The seeds' query, if there are seeds, and then each row's."""
        return [*([self.seeds] if self.seeds else []), *(parse(row["query"]) for row in self.rows)]

    def folded(self, term: str) -> list[str]:
        """Return a term's spellings that differ in more than case."""
        return list(dict.fromkeys(spelling.lower() for spelling in self.spellings[term]))

    def pairs(self, near: Near) -> list[str]:
        """Return each spelling of one side with each of the other, both ways round, as phrases to match with slop."""
        left, right = ([text for term in side for text in self.folded(term)] for side in (near.left, near.right))
        return list(dict.fromkeys(text for a, b in product(left, right) for text in (f"{a} {b}", f"{b} {a}")))


def prepare(build: Build, name: str, run: Run, *, with_variants: bool) -> Export:
    """Look up the spellings. The seeds become a query of their own, since the rows find only what they miss."""
    spec, rows = run.spec, run.rows
    seeds = Proposal((), spec.seeds, 0, ()).query(spec.exclude) if spec.seeds else None
    export = Export(name, seeds, rows, {}, _bytes_per_word(build.index))
    terms = list(dict.fromkeys(term for query in export.queries for term in phrases(query)))
    forms = {term: [term, *(variants(build, term)["variant"] if with_variants else ())] for term in terms}
    found = spellings(build.index, sorted({form for listed in forms.values() for form in listed}))
    spelt = dict(found.group_by("term").agg("spelling").iter_rows())
    for term, listed in forms.items():
        export.spellings[term] = list(
            dict.fromkeys([*(text for form in listed for text in spelt.get(form, ())), *listed])
        )
    return export


def lucene(export: Export) -> str:
    """One query a line, in the syntax of Lucene, Solr and Elasticsearch's `query_string`."""

    def any_of(texts: list[str], suffix: str = "") -> str:
        quoted = ['"' + re.sub(r'(["\\])', r"\\\1", text) + f'"{suffix}' for text in texts]
        return f"({' OR '.join(quoted)})" if quoted[1:] else quoted[0]

    def word(term: str) -> str:
        return any_of(export.folded(term))

    def near(query: Near) -> str:  # Slop alone would let the words of a phrase drift apart.
        sides = (any_of([text for term in side for text in export.folded(term)]) for side in (query.left, query.right))
        return f"({' AND '.join(sides)} AND {any_of(export.pairs(query), f'~{query.gap}')})"

    return "".join(f"{write(query, word, near=near)}\n" for query in export.queries)


def elasticsearch(export: Export) -> str:
    """A request body for `_search`. Each clause is named, so a hit lists the queries that it matched."""

    def any_of(texts: list[str], **slop: int) -> dict[str, Any]:
        matches = [{"multi_match": {"query": text, "type": "phrase", "lenient": True, **slop}} for text in texts]
        return {"bool": {"should": matches}}

    def clause(query: Query) -> dict[str, Any]:
        if isinstance(query, str):
            return any_of(export.folded(query))
        if isinstance(query, Near):
            sides = clause(either(query.left)), clause(either(query.right))
            return {"bool": {"must": [*sides, any_of(export.pairs(query), slop=query.gap)]}}
        assert isinstance(query, Operation)  # An expansion writes no other kind of query.
        occurrence = {"AND": "must", "OR": "should", "NOT": "must_not"}[query.operator]
        return {"bool": {occurrence: [clause(operand) for operand in query.operands]}}

    named = [{"bool": clause(query)["bool"] | {"_name": write(query)}} for query in export.queries]
    return json.dumps({"query": {"bool": {"should": named, "minimum_should_match": 1}}}, indent=2) + "\n"


def yara(export: Export) -> str:
    """A YARA rule for each query. It matches whole words in UTF-8 text, ignoring case."""
    stem = slug([export.name], identifier=True, longest=90)
    rules = []
    for rank, query in enumerate(export.queries, 0 if export.seeds else 1):
        names = {term: f"$t{number}" for number, term in enumerate(dict.fromkeys(phrases(query)), 1)}
        tests = {term: f"any of ({name}_*)" for term, name in names.items()}
        strings = "".join(
            f"        {name}_{number} = {_yara_string(text)} nocase fullword\n"
            for term, name in names.items()
            # `nocase` knows only ASCII, so other letters need each of their cases.
            for number, text in enumerate(dict.fromkeys(text.encode().lower() for text in export.spellings[term]), 1)
        )
        near = partial(_yara_near, names, export.bytes_per_word)
        condition = write(query, tests.__getitem__, {"AND": "and", "OR": "or", "NOT": "not"}, near)
        rules.append(
            f"rule termweave_{stem}_{rank or 'seeds'}\n{{\n"
            f'    meta:\n        query = "{_yara_bytes(write(query).encode())}"\n'
            f"    strings:\n{strings}    condition:\n        {condition}\n}}\n"
        )
    return "\n".join(rules)


def csv(export: Export) -> str:
    """The rows, each with the spellings of its terms."""
    rows = [
        {**row, "spellings": "; ".join(text for path in row["paths"] for text in export.folded(path[-1]))}
        for row in export.rows
    ]
    return to_csv(("rank", "query", "score", "hits", "new", "precision", "path", "spellings"), rows)


def plain_list(export: Export) -> str:
    """Each spelling of each wanted term, one a line. How the queries combine them is lost."""
    terms = [term for query in export.queries for term in phrases(query, positive=True)]
    lines = dict.fromkeys(text for term in terms for text in export.folded(term))
    return "".join(f"{line}\n" for line in lines)


def _bytes_per_word(index: Index) -> float:
    tokens, sample = index.tokens, slice(None, None, 1 + len(index.tokens.ids) // _SAMPLE_TOKENS)
    ids = tokens.ids[sample]
    spaces = np.count_nonzero((tokens.marks[sample] & Mark.GLUED) == 0)
    size = tokens.spellings.gather(ids).str.len_bytes().to_numpy().sum() + spaces
    return float(size / max(np.diff(index.form_offsets)[ids].sum(), 1))


def _yara_near(names: Mapping[str, str], bytes_per_word: float, near: Near) -> str:
    """YARA counts bytes, so the gap becomes as many as that many words usually take."""
    left, right = (", ".join(f"{names[term]}_*" for term in side) for side in (near.left, near.right))
    reach = round((near.gap + 1) * bytes_per_word)
    return (
        f"for any of ({left}) : (for any i in (1..#) : (any of ({right}) in (@[i] - {reach}..@[i] + ![i] + {reach})))"
    )


def _yara_string(text: bytes) -> str:
    """Write a spelling as a string or, so that any white space can part the words of a phrase, as a pattern."""
    if b" " not in text:
        return f'"{_yara_bytes(text)}"'
    return "/" + r"\s+".join(_yara_bytes(word, plain=rb"[a-z0-9]") for word in text.split()) + "/"


def _yara_bytes(text: bytes, plain: bytes = rb"[ !#-\[\]-~]") -> str:
    return "".join(chr(byte) if re.match(plain, bytes([byte])) else f"\\x{byte:02x}" for byte in text)


WRITERS: dict[str, Callable[[Export], str]] = {
    "lucene": lucene,
    "elasticsearch": elasticsearch,
    "yara": yara,
    "csv": csv,
    "list": plain_list,
}
