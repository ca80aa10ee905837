"""Make an index."""

import numpy as np
import polars as pl
from scipy.sparse import vstack

from termweave.service.compute.arrays import Matrix, factorise, flatten, index_in, owners, take_runs, tally
from termweave.service.compute.parallel import in_threads
from termweave.service.search.index import Index, narrow
from termweave.service.search.lexicon import BEGINNING, Lexicon
from termweave.service.text.folding import loosen, search_words
from termweave.service.text.hyphens import broken_words
from termweave.service.text.identifiers import tokenise_addresses
from termweave.service.text.inflections import Inflections
from termweave.service.text.readings import Readings
from termweave.service.text.spellings import fold
from termweave.service.text.tokens import Tokens

_STEPS = 3


def make_index(readings: Readings, inflections: Inflections) -> Index:
    """Index tokens by the keys of their words."""
    tokens, forms = readings.tokens, readings.forms
    pieces, form_offsets = flatten(search_words(forms["word"]))
    broken = broken_words(tokens, forms["word"])
    # A half that is also a half of another word, or is no one word, is left as it stands.
    is_single = np.diff(form_offsets) == 1
    halves = is_single[tokens.ids[broken["head"].to_numpy()]] & is_single[tokens.ids[broken["tail"].to_numpy()]]
    broken = broken.filter(halves, ~pl.col("head").is_in(broken["tail"].implode()))
    mended = loosen(broken["word"])
    lexicon = _lexicon(pl.concat([pieces, mended]), readings, inflections)
    form_words, mended_words = index_in(pieces, lexicon.words), index_in(mended, lexicon.words)
    form_keys, heads = lexicon.keys[form_words], broken["head"].to_numpy()
    keys = int(lexicon.keys.max(initial=0)) + 1

    def count(block: Tokens) -> Matrix:
        taken, offsets = take_runs(form_offsets, block.ids)
        inside = slice(*np.searchsorted(heads, [block.start, block.start + len(block.ids)]))
        documents = np.concatenate([owners(offsets[block.offsets]), block.document_of(heads[inside] - block.start)])
        held = np.concatenate([form_keys[taken], lexicon.keys[mended_words[inside]]])
        return narrow(tally(documents, held, (len(block.offsets) - 1, keys)))

    postings = vstack(list(in_threads(count, tokens.blocks())), format="csr").T.tocsr()
    halves_and_words = np.stack([heads, broken["tail"].to_numpy(), mended_words])
    no_phrases = pl.Series(dtype=pl.String)
    return Index(
        tokens, lexicon, form_words, form_keys, form_offsets, halves_and_words, postings, no_phrases, postings[:0]
    )


def index_texts(texts: pl.Series) -> Index:
    """Index texts as documents, without lemmas."""
    tokens = tokenise_addresses(texts)
    words = fold(tokens.spellings)
    return make_index(Readings(tokens, pl.DataFrame({"word": words, "lemma": words}), {}), Inflections())


def _lexicon(words: pl.Series, readings: Readings, inflections: Inflections) -> Lexicon:
    """Give a key to each of `words`, and to their lemmas. A word's lemma is the one read, or else a guess."""
    forms, lemmas = readings.forms, _loose_lemmas(readings)
    changed = forms["lemma"].filter(forms["lemma"] != forms["word"]).unique()
    pending = {*words.unique(), *flatten(search_words(changed))[0]}
    steps: dict[str, str] = {}
    while pending:
        steps |= {word: lemmas.get(word) or inflections.guess(word) for word in pending}
        pending = {steps[word] for word in pending} - steps.keys()
    table = pl.DataFrame(
        {"word": list(steps), "lemma": list(steps.values())}, schema={"word": pl.String, "lemma": pl.String}
    ).sort("word")
    step = index_in(table["lemma"], table["word"])
    root = step
    for _ in range(_STEPS):  # "buildings" to "building" to "build"
        root = step[root]
    # Two words can be each other's lemma.
    _, keys = factorise(table["word"].gather(np.minimum(root, step[root])))
    foreign = pl.DataFrame(list(readings.languages.items()), {"word": pl.String, "language": pl.String}, orient="row")
    beginnings = foreign.select("language", beginning=loosen(foreign["word"]).str.head(BEGINNING))
    beginnings = beginnings.filter(~pl.col("language").is_in(["ar", "ko"])).unique().sort("beginning", "language")
    return Lexicon(table["word"], keys, lambda: inflections, lambda: beginnings)


def _loose_lemmas(readings: Readings) -> dict[str, str]:
    """Return the lemmas as search sees them. Of words that differ only in accents, the commonest decides."""
    schema = {"word": pl.String, "lemma": pl.String}
    lemmas = pl.DataFrame(list(readings.lemmas.items()), schema, orient="row")
    counts = readings.forms.select("word", uses=readings.tokens.counts()).group_by("word").sum()
    words = counts.join(lemmas, on="word", how="full", coalesce=True)
    words = words.with_columns(loose=loosen(words["word"]))
    words = words.filter(pl.col("lemma").is_not_null().any().over("loose"))
    chosen = words.sort("uses", "word", descending=True, nulls_last=True).unique("loose", keep="first")
    chosen = chosen.drop_nulls("lemma")
    return dict(zip(chosen["loose"], loosen(chosen["lemma"]), strict=True))
