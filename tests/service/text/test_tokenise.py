import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.text.identifiers import tokenise_addresses
from termweave.service.text.spellings import Kind, classify
from termweave.service.text.tokenise import tokenise
from termweave.service.text.tokens import Mark, merge


def split(*texts):
    tokens = tokenise(pl.Series(texts, dtype=pl.String))
    words = tokens.spellings.gather(tokens.ids).to_list()
    return [words[start:end] for start, end in zip(tokens.offsets, tokens.offsets[1:], strict=False)]


def marked(text, mark):
    tokens = tokenise(pl.Series([text]))
    return tokens.spellings.gather(tokens.ids[tokens.marked(mark)]).to_list()


@pytest.mark.parametrize(
    ("token", "kind"),
    [
        *(
            (text, Kind.IDENTIFIER)
            for text in ("CVE-2021-44228", "mp3", "2fa", "MS17-010", "T1059.001", "cmd.exe", "C++")
        ),
        *((text, Kind.WORD) for text in ("e-mail", "O'Neill", "U.S.", "naïve", "हिन्दी", "తెలుగు", "مَدْرَسَة", "don't")),
        *((text, Kind.WORD) for text in ("Da'esh", "Da’esh", "Qur'an", "al-Qa'ida", "N'Djamena", "SD-WAN", "Wi-Fi")),
        *((text, Kind.NUMBER) for text in ("1,000", "3.14", "10.0.0.1", "21st", "500mb", "1990s", "640x480")),
        *((text, Kind.ADDRESS) for text in ("https://example.org/a?b=c", "me@example.org", "@handle", "example[.]org")),
        *((text, Kind.RANDOM) for text in ("d41d8cd98f00b204e9800998ecf8427e", "x7k2q9z4w", "aBcDeFgHiJ", "a" * 41)),
    ],
)
def test_a_token_stays_whole_and_has_its_kind(token, kind):
    assert split(f"see ({token}), now") == [["see", "(", token, "),", "now"]]
    assert classify(pl.Series([token]))["kind"].item() == kind


@pytest.mark.parametrize(
    "text", ["We've", "You're", "It'll", "Tom's", "Qu'il", "l'homme", "long-term", "US-China", "LONG-TERM"]
)
def test_clitics_and_compounds_of_whole_words_are_parted(text):
    assert len(split(text)[0]) > 1


def test_scripts_without_spaces_are_cut_into_words():
    assert "信用卡" in split("我们的信用卡被盗了")[0]
    assert split("ภาษาไทยง่าย") == [["ภาษา", "ไทย", "ง่าย"]]


def test_sentences_and_pauses():
    text = "Dr. Watson paid 3.50, then\nleft. Why?\n\nNobody knows"
    assert marked(text, Mark.SENTENCE) == ["Dr.", "Why", "Nobody"]
    assert marked(text, Mark.PAUSE) == ["Dr.", "then", "Why", "Nobody"]
    assert marked(text, Mark.LINE) == ["Dr.", "left", "Nobody"]


TEXTS = st.lists(st.text(st.sampled_from("abZé9 \n.,-'@/:_#+😀中ไ\u0301"), max_size=40), min_size=1, max_size=6)


@given(TEXTS)
def test_no_visible_character_is_lost_or_moved(texts):
    assert ["".join(words) for words in split(*texts)] == ["".join(text.split()) for text in texts]


@given(st.lists(st.sampled_from([*"aB9 .-@中\n", "[.]", "[at]", "org"])).map("".join))
def test_keeping_addresses_whole_loses_no_character(text):
    tokens = tokenise_addresses(pl.Series([text]))
    assert "".join(tokens.spellings.gather(tokens.ids)) == "".join(text.split())


@given(TEXTS, st.integers(0, 6))
def test_shards_merge_into_the_tokens_of_the_whole(texts, cut):
    series, numbers = pl.Series(texts), np.arange(len(texts))
    whole = tokenise(series)
    merged = merge([tokenise(series[cut:]), tokenise(series[:cut])], [numbers[cut:], numbers[:cut]])
    assert merged.spellings.gather(merged.ids).equals(whole.spellings.gather(whole.ids))
    assert merged.marks.tolist() == whole.marks.tolist()
    assert merged.offsets.tolist() == whole.offsets.tolist()
