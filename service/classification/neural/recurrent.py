"""The two recurrent networks: a plain LSTM, and ULMFiT's AWD-LSTM (Merity et al. 2018; Howard and Ruder 2018)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import nn

from termweave.service.classification.neural.loop import pad
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import index_in, top

SPECIAL = ("xxunk", "xxpad", "xxbos")
UNKNOWN, FILLER, START = range(3)
TOKENS = 256
_MOST_WORDS = 30_000


def choose_words(texts: Texts) -> list[str]:
    """Return the special tokens and the commonest words. In a sizeable text, a word seen once stands as unknown."""
    counts = np.bincount(texts.words.ids, minlength=len(texts.words.names))
    least = 2 if counts.sum() > 20_000 else 1
    chosen = texts.words.names.gather(top(np.where(counts >= least, counts, -np.inf), _MOST_WORDS))
    return [*SPECIAL, *(word for word in chosen if word not in SPECIAL)]


class _Recurrent(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        self.words = pl.Series(settings["words"])

    def encode(self, texts: Texts) -> list[list[int]]:
        """Return each text's first tokens."""
        ids = np.maximum(index_in(texts.words.names, self.words), UNKNOWN)[texts.words.ids]
        bounds = pairwise(texts.words.offsets.tolist())
        return [[START, *ids[start : min(end, start + TOKENS)].tolist()] for start, end in bounds]


class Lstm(_Recurrent):
    """Embeddings, one LSTM layer, and a linear layer on its last state."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.embedding = nn.Embedding(len(self.words), 128, padding_idx=FILLER)
        nn.init.uniform_(self.embedding.weight, -0.05, 0.05)
        self.lstm = nn.LSTM(128, 128, batch_first=True)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(128, settings["classes"])

    def layers(self, language: bool) -> list[list[Any]]:
        """Return the weights by layer, from the output down."""
        return [list(self.parameters())]

    def forward(self, sequences: Sequence[list[int]]) -> Any:
        ids, mask = pad(sequences, FILLER)
        return self.output(self.dropout(_last(self.lstm(self.dropout(self.embedding(ids)))[0], mask)))


class AwdLstm(_Recurrent):
    """Stacked LSTMs with dropped weights, under both a tied next-word decoder and a concat-pooling classifier."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        sizes = settings["sizes"]
        self.embedding = nn.Embedding(len(self.words), sizes[0], padding_idx=FILLER)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        self.word_bias = nn.Parameter(torch.zeros(len(self.words)))
        self.lstms = nn.ModuleList(nn.LSTM(below, above, batch_first=True) for below, above in pairwise(sizes))
        for lstm in self.lstms:
            # Half-open gates pass a quarter of their input. With PyTorch's own start, no signal would reach the top.
            nn.init.normal_(lstm.weight_ih_l0, std=4 / lstm.input_size**0.5)
            nn.init.zeros_(lstm.bias_ih_l0)
            nn.init.zeros_(lstm.bias_hh_l0)
        self.output = nn.Sequential(
            nn.BatchNorm1d(3 * sizes[-1]),
            nn.Dropout(0.2),
            nn.Linear(3 * sizes[-1], 50),
            nn.ReLU(),
            nn.BatchNorm1d(50),
            nn.Dropout(0.1),
            nn.Linear(50, settings["classes"]),
        )

    def layers(self, language: bool) -> list[list[Any]]:
        """Return the weights by layer, from the output down. The decoder's weights are the embeddings."""
        lstms = [list(lstm.parameters()) for lstm in reversed(self.lstms)]
        if language:
            return [[self.embedding.weight, self.word_bias], *lstms]
        return [list(self.output.parameters()), *lstms, [self.embedding.weight]]

    def forward(self, sequences: Sequence[list[int]]) -> Any:
        ids, mask = pad(sequences, FILLER)
        states, inside = self._states(ids), mask[..., None]
        pooled = [
            _last(states, mask),
            states.masked_fill(~inside, -1).amax(1),
            (states * inside).sum(1) / inside.sum(1),
        ]
        for norm in (self.output[0], self.output[4]):
            # A small set gives too few steps for the running variance to forget that it started at 1.
            norm.momentum = max(0.1, 1 / (int(norm.num_batches_tracked) + 1))
        return self.output(torch.cat(pooled, dim=1))

    def start_from_frequencies(self, sequences: Sequence[list[int]]) -> None:
        """Set the decoder's bias to the words' log frequencies, or the LSTMs would saturate to supply them."""
        counts = np.bincount(np.concatenate(sequences), minlength=len(self.words)) + 1
        with torch.no_grad():
            self.word_bias.copy_(torch.tensor(np.log(counts / counts.sum())))

    def next_word_loss(self, sequences: Sequence[list[int]]) -> Any:
        """Return the cross-entropy of each next word. A text ends by predicting the start of another."""
        ids, mask = pad(sequences, FILLER)
        following = pad([[*row[1:], START] for row in sequences], FILLER)[0]
        logits = nn.functional.linear(
            self._dropped(self._states(ids), 0.1)[mask], self.embedding.weight, self.word_bias
        )
        return nn.functional.cross_entropy(logits, following[mask])

    def _states(self, ids: Any) -> Any:
        whole_words = nn.functional.dropout(self.word_bias.new_ones(len(self.words), 1), 0.02, self.training)
        states = self.embedding(ids) * whole_words[ids]
        for depth, lstm in enumerate(self.lstms):
            recurrent = {"weight_hh_l0": nn.functional.dropout(lstm.weight_hh_l0, 0.2, self.training)}
            states = torch.func.functional_call(lstm, recurrent, (self._dropped(states, 0.15 if depth else 0.25),))[0]
        return states

    def _dropped(self, states: Any, share: float) -> Any:
        """Drop the same units at every step of a sequence."""
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), share, self.training)


def _last(states: Any, mask: Any) -> Any:
    return states[torch.arange(len(states)), mask.sum(1) - 1]
