"""The query language against a plain matcher that reads each document word by word."""

import random
from fnmatch import fnmatchcase
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.service import Workspace
from termweave.service.search.nodes import Exact, Field, Fuzzy, Near, Operation, Sloppy, TermsNear, Wildcard
from termweave.service.search.query import parse, write

# Each spelling, with its folded form and its lemma.
FORMS = {
    "rocket": ("rocket", "rocket"),
    "Rockets": ("rockets", "rocket"),
    "socket": ("socket", "socket"),
    "café": ("cafe", "cafe"),
    "CAFE": ("cafe", "cafe"),
    "oven": ("oven", "oven"),
    "orbit": ("orbit", "orbit"),
}
CHANCE = random.Random(0)
RECORDS = [
    {"id": str(number)}
    | {
        name: " ".join(CHANCE.choices(list(FORMS), k=CHANCE.randint(least, most)))
        for name, least, most in (("title", 0, 3), ("text", 1, 9), ("vendor", 0, 3))
    }
    for number in range(70)
]

WORDS = st.sampled_from(list(FORMS))
PHRASES = st.lists(WORDS, min_size=1, max_size=2).map(" ".join)
TERMS = (
    PHRASES
    | st.builds(Exact, PHRASES)
    | st.builds(Wildcard, st.sampled_from(["ro*", "*ket", "?ocket", "rocket?", "o*n", "caf?", "*o*", "o??"]))
    | st.builds(Fuzzy, st.sampled_from(["rocket", "ovne", "locket", "cafe", "obit"]), st.integers(0, 2))
)
SIDES = st.lists(TERMS, min_size=1, max_size=2).map(tuple)


def near(left, right, gap):
    return (Near if all(isinstance(term, str) for term in left + right) else TermsNear)(left, right, gap)


def combined(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.builds(Operation, st.sampled_from(["AND", "OR"]), st.tuples(inner, inner))
            | st.builds(Operation, st.just("NOT"), st.tuples(inner))
        ),
        max_leaves=3,
    )


SLOPPY = st.builds(Sloppy, st.lists(WORDS, min_size=2, max_size=3).map(" ".join), st.integers(0, 4))
LEAVES = st.one_of(TERMS, SLOPPY, st.builds(near, SIDES, SIDES, st.integers(0, 3)))
QUERIES = combined(LEAVES | st.builds(Field, st.sampled_from(["title", "text", "vendor"]), combined(LEAVES)))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("reference") / "workspace")
    workspace.add(RECORDS)
    return workspace


def distance(a, b):
    """Count insertions, deletions, changes and swaps of neighbours."""
    costs = {}
    for i, j in product(range(len(a) + 1), range(len(b) + 1)):
        if not i or not j:
            costs[i, j] = i + j
            continue
        costs[i, j] = min(costs[i - 1, j] + 1, costs[i, j - 1] + 1, costs[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
        if i > 1 and j > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
            costs[i, j] = min(costs[i, j], costs[i - 2, j - 2] + 1)
    return costs[len(a), len(b)]


def extents(term, parts, key):
    """Return where a term starts and ends, counting the words of all parts. No phrase runs from one to the next."""
    match term:
        case str():
            tests = [lambda word, wanted=wanted: key(word) == key(wanted) for wanted in term.split()]
        case Exact(text):
            tests = [wanted.__eq__ for wanted in text.split()]
        case Wildcard(pattern):
            tests = [lambda word: fnmatchcase(FORMS[word][0], pattern)]
        case Fuzzy(wanted, edits):
            tests = [lambda word: distance(FORMS[word][0], wanted) <= edits or key(word) == wanted]
    found, before = [], 0
    for words in parts:
        for at in range(len(words) - len(tests) + 1):
            if all(test(word) for test, word in zip(tests, words[at:], strict=False)):
                found.append((before + at, before + at + len(tests)))
        before += len(words)
    return found


def matches(query, record, names=("title", "text")):
    parts = [record[name].split() for name in names]

    def key(word):  # Columns have no lemmas.
        return FORMS[word][names != ("vendor",)]

    match query:
        case Operation(operator, operands):
            found = [matches(operand, record, names) for operand in operands]
            return {"AND": all(found), "OR": any(found), "NOT": not found[0]}[operator]
        case Field(name, value):
            return matches(value, record, (name,))
        case Near(left, right, gap) | TermsNear(left, right, gap):
            sides = ([extent for term in side for extent in extents(term, parts, key)] for side in (left, right))
            return any(0 <= max(b[0] - a[1], a[0] - b[1]) <= gap for a, b in product(*sides))
        case Sloppy(phrase, slop):
            choices = product(*([start for start, _ in extents(word, parts, key)] for word in phrase.split()))
            moves = ([at - i for i, at in enumerate(places)] for places in choices if len(set(places)) == len(places))
            return any(max(moved) - min(moved) <= slop for moved in moves)
    return bool(extents(query, parts, key))


@settings(max_examples=150)
@given(LEAVES | QUERIES)
def test_search_agrees_with_the_reference(workspace, query):
    assert parse(write(query)) == query
    found = workspace.search(write(query), top=0)["id"]
    assert set(found) == {record["id"] for record in RECORDS if matches(query, record)}
