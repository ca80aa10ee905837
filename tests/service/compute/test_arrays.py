"""The passes over blocks agree with plain Python."""

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.compute.arrays import KeySet, distinct_counts, held_by

KEYS = st.lists(st.integers(0, 20) | st.integers(0, 2**64 - 1), max_size=40)


@given(KEYS, KEYS)
def test_a_key_set_finds_its_keys_and_no_others(held, asked):
    keys, counts = distinct_counts(np.array(held, np.uint64))
    assert list(zip(keys.tolist(), counts, strict=True)) == sorted(Counter(held).items())
    rows, places = KeySet(keys).find(np.array(asked, np.uint64))
    assert rows.tolist() == [row for row, key in enumerate(asked) if key in held]
    assert keys[places].tolist() == [key for key in asked if key in held]


@given(st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), max_size=8), max_size=8), st.integers(1, 4))
def test_holders_are_counted_once_across_pieces(pieces, least):
    holders = Counter(item for _, item in {pair for piece in pieces for pair in piece})
    found = held_by((tuple(np.array(piece, np.int32).reshape(-1, 2).T) for piece in pieces), 6, least)
    assert found.tolist() == [holders[item] >= least for item in range(6)]
