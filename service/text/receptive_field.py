"""Run spaCy's convolutional encoder for single tokens, on only the rows that can reach each.

A layer mixes each row with its neighbours, so a token's output rests on its receptive field: with four layers,
on 7, 5, 3 and 1 rows. spaCy would compute 36 rows for a context of five tokens, since it pads them by four.

This earns its place: with the tagger's product in double precision, it tagged three times as fast in one trial.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from termweave.service.compute.arrays import Floats, Ints

if TYPE_CHECKING:
    from spacy.language import Language

_TOKENS_AT_ONCE = 128


def fits(nlp: "Language", networks: list[str]) -> bool:
    """Tell whether `networks` are the usual encoder, and components that only read its output token by token."""
    if networks[:1] != ["tok2vec"]:
        return False
    model, encoder = nlp.get_pipe_config("tok2vec")["model"], nlp.get_pipe("tok2vec")
    kinds = [model.get(part, {}).get("@architectures") for part in ("embed", "encode")]
    readers = {nlp.get_pipe_meta(name).factory for name in networks[1:]}
    return (
        kinds == ["spacy.MultiHashEmbed.v2", "spacy.MaxoutWindowEncoder.v2"]
        and readers <= {"tagger", "morphologizer", "trainable_lemmatizer"}
        and set(networks[1:]) <= set(getattr(encoder, "listening_components", ()))
    )


def encode(nlp: "Language", words: list[str], spaces: list[bool], offsets: Ints, wanted: Ints) -> Floats:
    """Return the encoder's output for the `wanted` tokens of the passages that start at `offsets`."""
    from spacy.tokens import Doc

    encoder: Any = nlp.get_pipe("tok2vec")
    embed, padded = encoder.model.get_ref("embed"), encoder.model.get_ref("encode")
    types: dict[tuple[str, bool], int] = {}
    ids = np.array([types.setdefault(token, len(types)) for token in zip(words, spaces, strict=True)])
    (embedded,) = embed.predict([Doc(nlp.vocab, words=[word for word, _ in types], spaces=[gap for _, gap in types])])
    embedded = np.vstack([embedded, np.zeros_like(embedded[:1])])

    passages, reach = np.searchsorted(offsets, wanted, "right")[:, None], padded.attrs["pad"]
    places = wanted[:, None] + np.arange(-reach, reach + 1)
    inside = (places >= offsets[passages - 1]) & (places < offsets[passages])
    fields = np.where(inside, ids[places.clip(0, len(ids) - 1)], -1)
    residuals = [layer for layer in padded.walk(order="dfs_pre") if layer.name.startswith("residual(")]
    layers = [layer.layers[0].layers for layer in residuals if len(layer.layers) == 1]
    outputs = []
    for start in range(0, len(fields), _TOKENS_AT_ONCE):
        rows = embedded[fields[start : start + _TOKENS_AT_ONCE]]
        for window, mix in layers:
            side = window.attrs["window_size"]
            windows = sliding_window_view(rows, (2 * side + 1, rows.shape[2]), axis=(1, 2))
            rows = rows[:, side:-side]
            rows = rows + mix.predict(windows.reshape(rows.shape[0] * rows.shape[1], -1)).reshape(rows.shape)
        outputs.append(rows[:, 0])
    return np.vstack(outputs)
