"""Stop words: each language's function words, and web debris."""

from importlib.resources import files

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Mask, blocks, offsets_of, take_runs
from termweave.service.text.languages import function_words
from termweave.service.text.spellings import fold
from termweave.service.text.tokens import Tokens


def built_in(tokens: Tokens, forms: pl.DataFrame, languages: pl.Series, user: tuple[str, ...]) -> Mask:
    """Tell which tokens are debris, or function words of their own document's language."""
    allowed = fold(pl.Series([line[1:].strip() for line in user if line.startswith("!")], dtype=pl.String))
    lines = files(__package__).joinpath("debris.txt").read_text(encoding="utf-8").splitlines()
    debris = [line for line in lines if line[0] != "#"]

    def among(words: list[str]) -> Mask:
        listed = fold(pl.Series(words, dtype=pl.String))
        return forms["word"].is_in(listed.filter(~listed.is_in(allowed.implode())).implode()).to_numpy()

    stopped: Mask = (among(debris) | forms["word"].str.ends_with("n't").to_numpy())[tokens.ids]
    for language in languages.unique():
        documents = np.flatnonzero((languages == language).to_numpy())
        function = among(function_words(language))
        for first, last in blocks(offsets_of(np.diff(tokens.offsets)[documents])):
            positions, _ = take_runs(tokens.offsets, documents[first:last])
            stopped[positions[function[tokens.ids[positions]]]] = True
    return stopped
