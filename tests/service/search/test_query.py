import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service import InputError
from termweave.service.search.query import Near, Operation, parse, write

WORDS = st.sampled_from(
    ["tax", "credit card", "AND", "or", "c++", "f(x)", "-5", "a*", "near/2", "a* b", "why?", "re:x", "'tis", "o'"]
)
SIDES = st.lists(WORDS, min_size=1, max_size=3).map(tuple)
QUERIES = st.recursive(
    WORDS | st.builds(Near, SIDES, SIDES, st.integers(0, 50)),
    lambda inner: (
        st.builds(Operation, st.sampled_from(["AND", "OR"]), st.lists(inner, min_size=2, max_size=3).map(tuple))
        | st.builds(Operation, st.just("NOT"), st.tuples(inner))
    ),
    max_leaves=8,
)


def test_not_binds_tightest_and_or_loosest():
    assert parse("a OR b c NOT d") == Operation("OR", ("a", Operation("AND", ("b", "c", Operation("NOT", ("d",))))))
    assert parse("“credit card”") == "credit card"


@given(QUERIES)
def test_a_written_query_reads_back(query):
    assert parse(write(query)) == query


@given(st.lists(st.text("ab*?~:=!'«»\\ ()[.]-1", min_size=1, max_size=6), min_size=2, max_size=3))
def test_any_plain_phrases_read_back_plain(texts):
    query = Operation("OR", tuple(texts))
    assert parse(write(query)) == query


@pytest.mark.parametrize("quotes", ["“”", "„“", "„”", "«»", "»«", "‹›", "''", "‘’", "‚‘", "「」"])
def test_typographic_quotes_are_quotes(quotes):
    assert parse(f"{quotes[0]}the baker's oven{quotes[1]} OR l'eau") == Operation("OR", ("the baker's oven", "l'eau"))


@pytest.mark.parametrize(
    "text",
    [
        *("https://example.org/a?b=c", "hxxp[:]//example[.]org", "example(.)org", "example.org:8080", "fe80::1"),
        *("12:30", "C:\\Temp", "/etc/hosts", "AT&T", "+4412", "-5", "'tis", "[removed]", "wow!", "near", "w/o"),
    ],
)
def test_what_only_looks_like_syntax_is_a_word(text):
    assert parse(text) == text


@given(st.lists(st.sampled_from([*"a()\"' =*", " AND ", " OR ", "NOT ", " NEAR/3 ", "~1", "f:"])).map("".join))
def test_any_text_parses_or_gets_a_message(text):
    try:
        query = parse(text)
    except InputError:
        return
    assert parse(write(query)) == query


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ends where"),
        ("a AND", "ends where"),
        ("(a", "not closed"),
        ("a)", "not opened"),
        ('"a', "quotation mark"),
        ("OR a", "where a word"),
        ("a or b", "lower-case"),
        ("a near/2 b", "lower-case"),
        ("NEAR/2 b", "where a word"),
        ("a NEAR/2 b NEAR/2 c", "side of NEAR"),
        ("a NEAR/2 (b c)", "side of NEAR"),
        ('"steam eng*"', "wildcard in a phrase"),
        ("a !b", "minus or !"),
        ('a -"b c"', "leading minus"),
        ("a -(b)", "leading minus"),
        ("+a b", "leading plus"),
        ("a && b", "& and"),
        ("a|b", "& and"),
        ("a^2", "boosts"),
        ('"a b"^2', "boosts"),
        ("/ab+c/", "regular expressions"),
        ("year:[2020 TO 2021]", "ranges"),
        ("score:>5", "ranges"),
        ("a PRE/2 b", "operator is not supported"),
        ("a NEAR b", "operator is not supported"),
        ("a AROUND(3) b", "operator is not supported"),
        ("a W/s b", "operator is not supported"),
        ("a~0.8", "fuzzy"),
        ("a~3", "fuzzy"),
        ('"a b"~', "whole number"),
        ("=a*", "exact spelling"),
        ("title:(author:a)", "inside another"),
        ("a -b", "leading minus"),
        ("(" * 500 + "a" + ")" * 500, "nested"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)
