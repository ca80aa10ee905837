"""Trends, rising terms and changing neighbours, against counts of the posts' words."""

from collections import Counter
from datetime import date

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from termweave.service import InputError, Workspace
from termweave.service.analysis.change import log_likelihood

from .posts import BUILD, JUNE, fill, posts


def near(words, term, reach):
    places = [place for place, word in enumerate(words) if word == term]
    return {word for place in places for word in words[max(place - reach, 0) : place + reach + 1]} - {term}


def test_a_trend_counts_each_month_and_shows_the_empty_one(built):
    totals = Counter(post["date"].month for post in posts())
    held = Counter(post["date"].month for post in posts() if "piano" in post["words"])
    assert built.trend("Pianos", "month").rows() == [
        (date(2024, n, 1), held[n], held[n] / totals[n] if n != 3 else None, totals[n]) for n in range(1, 7)
    ]
    assert built.trend("piano").equals(built.trend("piano", "week"))


def test_copies_count_once_in_each_period_and_undated_ones_in_none(tmp_path):
    days = [date(2020, 1, 1), date(2020, 5, 1), date(2022, 1, 1), None]
    rows = [{"id": str(n), "text": "The piano is in the garden.", "date": day} for n, day in enumerate(days)]
    workspace = fill(Workspace(tmp_path / "w"), [*rows, {"id": "x", "text": "A tomato.", "date": days[0]}])
    assert workspace.trend("piano", "year").select("documents", "total").rows() == [(1, 2), (0, 0), (1, 1)]


def test_without_dates_there_is_no_trend(tmp_path, run):
    workspace = fill(Workspace(tmp_path / "w"), [{"text": "The piano is in the garden."}])
    assert workspace.trend("piano").is_empty()
    for command in (["trend", "piano"], ["rising"], ["shift", "piano"]):
        with pytest.raises(InputError, match="No document has a date"):
            run(workspace.path, *command)


def test_rising_terms_are_those_with_a_larger_share(built):
    halves = [[set(post["words"]) for post in posts() if (post["date"] >= JUNE) == late] for late in (True, False)]
    during, before = (Counter(word for words in half for word in words) for half in halves)
    expected = {
        (word, count, before[word])
        for word, count in during.items()
        if count >= 2 and count / len(halves[0]) > before[word] / len(halves[1])
    }
    rows = built.rising(since=JUNE, top=0)
    assert set(rows.select("term", "documents", "documents_before").rows()) == expected
    assert rows.row(0)[:2] == ("fungus", "new")
    assert built.rising(new=True).select("term", "since").rows() == [("fungus", posts()[60]["date"])]
    assert "fungus" not in built.rising(until=date(2024, 5, 31), top=0)["term"]


@pytest.mark.parametrize(("scope", "reach"), [("window", 2), ("document", 99)])
def test_a_shift_counts_the_documents_in_which_terms_are_neighbours(copy, scope, reach):
    workspace = Workspace(copy)
    workspace.build(scope=scope)
    during, before = (
        Counter(
            word for post in posts() if (post["date"] >= JUNE) == late for word in near(post["words"], "tomato", reach)
        )
        for late in (True, False)
    )
    rows = workspace.shift("Tomatoes", since=JUNE, top=0)
    assert rows.row(0)[:2] == ("fungus", "new")
    assert (rows["score"] < 0).any()
    for row in rows.to_dicts():
        assert (row["documents"], row["documents_before"]) == (during[row["term"]], before[row["term"]])
        assert (row["score"] > 0) == (row["share"] > row["share_before"])


def test_a_shift_in_sentence_scope_stays_in_the_sentence(tmp_path):
    texts = ["The piano is in the garden. A tomato, {}.", "A carrot, {}. The piano is in the kitchen."]
    rows = [{"text": texts[n // 2].format(n), "date": date(2020 + n, 1, 1)} for n in range(4)]
    workspace = fill(Workspace(tmp_path / "w"), rows)
    workspace.build(**BUILD | {"scope": "sentence"})
    changes = workspace.shift("piano", since=date(2022, 1, 1))
    assert changes.select("term", "change").rows() == [("garden", "gone"), ("kitchen", "new")]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.rising(since=date(2024, 1, 1)), "dated before the period. The dates run from 2024-01-01"),
        (lambda w: w.rising(since=date(2025, 1, 1)), "dated in the period"),
        (lambda w: w.rising(until=date(2020, 1, 1)), "Choose another"),
        (lambda w: w.rising(since=JUNE, until=date(2024, 2, 1)), "dated in the period"),
        (lambda w: w.shift("fungus", since=JUNE), "No document before 2024-06-01 holds"),
        (lambda w: w.shift("tomatto"), "Did you mean: tomato"),
        (lambda w: w.shift("them"), "no term of the graph"),
        (lambda w: w.trend("piano", "decade"), "--period is one of"),
    ],
)
def test_a_bad_request_names_the_cause(built, call, message):
    with pytest.raises(InputError, match=message):
        call(built)


@given(*[st.integers(0, 500)] * 4)
def test_the_score_is_scipys_g_test(a, b, c, d):
    assume(a + b and c + d and a + c and b + d)
    expected = chi2_contingency([[a, b], [c, d]], correction=False, lambda_="log-likelihood").statistic
    score = log_likelihood(np.array([a]), a + b, np.array([c]), c + d)[0]
    assert score == pytest.approx(expected * np.sign(a * d - b * c), abs=1e-8)


def test_the_commands_print_dates_as_text(built, run):
    assert run(built.path, "trend", "fungus", "--period", "quarter", "--format", "json")[1]["period"] == "2024-04-01"
    for command in (["rising", "--new"], ["shift", "tomato"]):
        row = run(built.path, *command, "--since", JUNE, "--until", "2024-06-30", "--format", "json")[0]
        assert (row["term"], row["since"]) == ("fungus", "2024-06-01")
