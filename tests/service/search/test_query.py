import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service import InputError
from termweave.service.search.query import Operation, parse, write

WORDS = st.sampled_from(["tax", "credit card", "AND", "or", "c++", "f(x)", "-5", "a*"])
QUERIES = st.recursive(
    WORDS,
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


@given(st.lists(st.sampled_from(["a", "AND", "OR", "NOT", "(", ")", '"', " "])).map(" ".join))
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
        ("crypt*", "wildcards"),
        ("a -b", "leading minus"),
        ("(" * 500 + "a" + ")" * 500, "nested"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)
