"""Start an AWD-LSTM from a language model in fastai's layout, such as its WikiText-103 one."""

import pickle
import pickletools
from pathlib import Path
from typing import Any

import torch

from termweave.loaders.errors import InputError
from termweave.service.classification.neural.recurrent import AwdLstm


def from_pretrained(folder: Path, settings: dict[str, Any]) -> AwdLstm:
    """Copy the LSTMs, and the vectors of the words that both vocabularies hold. A new word starts from their mean."""
    try:
        weights = torch.load(min(folder.glob("*.pth")), map_location="cpu", weights_only=True)
        weights = weights.get("model", weights)
        vectors, bias, words = weights["0.encoder.weight"], weights["1.decoder.bias"], _words(folder)
        if len(words) != len(vectors):
            raise ValueError(f"{len(words):,} words for {len(vectors):,} vectors")
        recurrent = [weights[name] for name in sorted(weights) if name.endswith(".weight_hh_l0_raw")]
        network = AwdLstm(settings | {"sizes": [vectors.shape[1], *(matrix.shape[1] for matrix in recurrent)]})
        for depth, lstm in enumerate(network.lstms):
            own = {
                name: weights[f"0.rnns.{depth}.module.{name}"] for name in ("weight_ih_l0", "bias_ih_l0", "bias_hh_l0")
            }
            lstm.load_state_dict(own | {"weight_hh_l0": recurrent[depth]})
    except (ValueError, KeyError, AttributeError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise InputError(
            f"{folder} holds no AWD-LSTM language model. --pretrained takes a folder with fastai's weights (*.pth) "
            "and their vocabulary (vocab.txt, a word a line, or itos*.pkl)."
        ) from error
    numbers = {word: number for number, word in enumerate(words)}
    rows = [numbers.get(word, len(words)) for word in settings["words"]]
    with torch.no_grad():
        network.embedding.weight.copy_(torch.cat([vectors, vectors.mean(0, keepdim=True)])[rows])
        network.word_bias.copy_(torch.cat([bias, bias.mean(0, keepdim=True)])[rows])
    return network


def _words(folder: Path) -> list[str]:
    if (plain := folder / "vocab.txt").is_file():
        return plain.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    # Listing a pickle's strings, unlike loading it, runs nothing.
    steps = pickletools.genops(min(folder.glob("itos*.pkl")).read_bytes())
    return [str(value) for step, value, _ in steps if "UNICODE" in step.name]
