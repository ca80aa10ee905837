import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.search.indexing import index_texts
from termweave.service.search.matching import Matcher
from termweave.service.search.query import parse


def finds(query, text):
    return bool(Matcher(index_texts(pl.Series([text])), [parse(query)]).matches(parse(query))[0])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("İSTANBUL", "istanbul"),
        ("ILIK", "ılık"),
        ("Straße", "STRASSE"),
        ("ΟΔΟΣ", "οδός"),
        ("Łódź", "lodz"),
        ("Medelli\u0301n", "medellin"),
        ("كِتَاب", "كتـــاب"),
        ("إبراهيم", "ابراهيم"),
        ("شجرة", "شجره"),
        ("کیک", "كيك"),
        ("می\u200cروم", "میروم"),
        ("٢٠٢٤", "2024"),
        ("שָׁלוֹם", "שלום"),
        ("мёд", "мед"),
        ("пʼять", "п’ять"),
        ("donʼt", "don't"),
        ("ｶﾒﾗ", "カメラ"),
    ],
)
def test_spellings_find_each_other_unless_exact(one, other):
    assert finds(one, other)
    assert finds(other, one)
    assert finds(f"={one}", f"({one})")
    assert not finds(f"={one}", other)


@pytest.mark.parametrize(("one", "other"), [("мой", "мои"), ("काम", "कम"), ("かき", "かぎ"), ("ป่า", "ปา")])
def test_a_mark_that_makes_another_letter_counts(one, other):
    assert not finds(one, other)


def test_a_flag_finds_itself_and_not_halves_of_two():
    assert finds("🇳🇴", "Hello!🇫🇮🇳🇴")
    assert not finds("🇮🇳", "Hello!🇫🇮🇳🇴")


@pytest.mark.parametrize(
    ("word", "text"),
    [("학교", "초등학교에서 만나요"), ("大学", "她是大学生"), ("ケーキ", "チーズケーキを焼く"), ("tv", "TV를 봤다")],
)
def test_a_compound_or_particle_hides_no_word(word, text):
    assert finds(word, text)


def test_an_exact_word_is_no_part_of_a_compound():
    assert finds("=パン", "パンを焼く")
    assert not finds("=パン", "ジャパン")


@pytest.mark.parametrize("end", ["-\n", "-\r\n  ", "\u00ad\n", "\u2010\n"])
def test_a_word_broken_at_the_end_of_a_line_is_read_both_ways(end):
    text = f"an old wheel{end}barrow stood there"
    for query in ("wheelbarrow", '"old wheelbarrow stood"', "wheel-barrow", "wheelb*", "wheelbarrow NEAR/0 stood"):
        assert finds(query, text)
    assert index_texts(pl.Series([text])).count(["an old", "old wheelbarrow", "wheelbarrow"]).sum() == 3


@pytest.mark.parametrize("text", ["wheel -\nbarrow", "wheel-\n\nbarrow", "wheel-barrow", "wheel\nbarrow"])
def test_other_breaks_join_nothing(text):
    assert not finds("wheelbarrow", text)


@given(st.text("abZé9 \n.,-'@/:_#$中カ한ß\u0301", max_size=20))
def test_any_text_finds_itself(text):
    index = index_texts(pl.Series([text]))
    assert bool(index.count([text]).nnz) == bool(len(index.form_keys))
