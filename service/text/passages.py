"""Cut documents into passages, the units that are scored.

A short document is one passage. A long one is cut at its blank lines, which part posts and paragraphs, and a paragraph
that is still too long is cut into even runs of sentences. Passages follow one another without a gap, so their offsets
can stand in for those of the documents wherever tokens are counted.
"""

import numpy as np

from termweave.service.compute.arrays import Ints, spans
from termweave.service.text.tokens import Mark, Tokens

LONGEST = 300
"""A document or paragraph of up to this many tokens is taken to be about one thing."""
SHORTEST = 5
"""A paragraph of fewer tokens, such as a heading or a greeting, joins the next."""
_RUN = 150
"""About this many tokens make a run of sentences."""
_LONGEST_SENTENCE = 60
"""How far a cut moves to reach the start of a sentence. Text with no sentences is cut between any two tokens."""


def cut(tokens: Tokens) -> tuple[Ints, Ints]:
    """Return the passages' offsets among the tokens, and the documents' offsets among the passages.

    Every document has a passage, even if it has no token.
    """
    starts = np.concatenate([tokens.offsets[:-1], _paragraph_cuts(tokens)])
    offsets = np.append(np.sort(starts), tokens.offsets[-1])
    offsets = np.sort(np.concatenate([offsets, _sentence_cuts(tokens, offsets)]))
    inner = np.setdiff1d(offsets, tokens.offsets)
    return offsets, np.arange(len(tokens.offsets)) + np.searchsorted(inner, tokens.offsets)


def _paragraph_cuts(tokens: Tokens) -> Ints:
    """Return where paragraphs start inside long documents, less the cuts that would leave a scrap."""
    starts = np.flatnonzero(tokens.marked(Mark.PARAGRAPH))
    documents = tokens.document_of(starts)
    first = tokens.offsets[documents]
    end = tokens.offsets[documents + 1]
    previous = np.maximum(np.append(0, starts[:-1]), first)
    kept = (end - first > LONGEST) & (starts - previous >= SHORTEST) & (end - starts >= SHORTEST)
    return np.asarray(starts[kept])


def _sentence_cuts(tokens: Tokens, offsets: Ints) -> Ints:
    """Return the cuts that part each long piece between `offsets` into even runs."""
    lengths = np.diff(offsets)
    runs = np.where(lengths > LONGEST, lengths // _RUN, 1)
    piece = np.repeat(np.arange(len(runs)), runs - 1)
    number = spans(np.ones_like(runs), runs - 1)
    even = offsets[piece] + number * lengths[piece] // runs[piece]
    sentences = np.append(np.flatnonzero(tokens.marked(Mark.SENTENCE)), tokens.offsets[-1])
    following = sentences[np.searchsorted(sentences, even)]
    return np.where(following - even <= _LONGEST_SENTENCE, following, even)
