import polars as pl

from termweave.service.classification.cleaning import clean
from termweave.service.classification.texts import Texts


def test_the_published_steps():
    lines = ["<b>We’re</b> selling 10x ROCKETS, don't visit https://example.org/shop!", "the 5 of", "Apples"]
    cleaned = clean(Texts(pl.DataFrame({"text": lines}).with_columns(title=pl.lit(None, pl.String))))
    assert cleaned.full.to_list() == ["sell rocket visit", "", "apple"]
