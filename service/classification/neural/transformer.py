"""BERT, RoBERTa or any other Hugging Face encoder, under a classification layer."""

import json
from collections.abc import Sequence
from typing import Any

import polars as pl
import transformers
from tokenizers import Tokenizer
from torch import nn

from termweave.service.classification.neural.loop import half_precision, pad
from termweave.service.classification.texts import Texts
from termweave.service.storage.downloads import fetched, from_hub

TOKENS = 256


class Transformer(nn.Module):
    """Its settings hold the configuration and the tokeniser, so a saved model needs no download."""

    def __init__(self, settings: dict[str, Any], model: Any = None) -> None:
        super().__init__()
        self.settings = settings
        if model is None:
            config = transformers.AutoConfig.for_model(**settings["config"])
            model = transformers.AutoModelForSequenceClassification.from_config(config, trust_remote_code=False)
        self.model = model
        self._tokenizer = Tokenizer.from_str(settings["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(TOKENS, getattr(model.config, "max_position_embeddings", 512) - 2))
        tokens = pl.Series(list(self._tokenizer.get_vocab())).str.strip_chars_start("▁Ġ").str.to_lowercase()
        self.words = pl.concat(
            [tokens.filter(tokens.str.len_chars() >= 3), pl.Series(settings["words"], dtype=pl.String)]
        )

    @classmethod
    def pretrained(cls, name: str, settings: dict[str, Any]) -> "Transformer":
        """Start from a model on the hub or in a folder. No code that comes with it is run."""
        name = str(fetched(name) or name)

        def load(local_only: bool) -> Transformer:
            safe = {"local_files_only": local_only, "trust_remote_code": False}
            model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, num_labels=settings["classes"], ignore_mismatched_sizes=True, dtype="float32", **safe
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safe).backend_tokenizer
            config = json.loads(model.config.to_json_string(use_diff=False)) | {"_name_or_path": ""}
            return cls(settings | {"config": config, "tokenizer": tokenizer.to_str()}, model)

        transformers.logging.set_verbosity_error()  # It warns that the new classification layer is untrained.
        transformers.logging.disable_progress_bar()
        return from_hub(name, load, remedy="Give --encoder the name or folder of a Hugging Face encoder.")

    def encode(self, texts: Texts) -> list[list[int]]:
        """Return each text's first tokens."""
        return [line.ids for line in self._tokenizer.encode_batch(texts.full.str.head(32 * TOKENS).to_list())]

    def layers(self, language: bool) -> list[list[Any]]:
        """Return the weights by layer, from the output down. All that lies above the last layer learns with it."""
        base = self.model.base_model
        stack = max((part for part in base.modules() if isinstance(part, nn.ModuleList)), key=len)
        layers = [list(layer.parameters()) for layer in reversed(stack)]
        inner = {id(weight) for layer in layers for weight in layer}
        rest = [(name, weight) for name, weight in self.model.named_parameters() if id(weight) not in inner]
        layers[0] += [weight for name, weight in rest if "embed" not in name]
        return [*layers, [weight for name, weight in rest if "embed" in name]]

    def forward(self, sequences: Sequence[list[int]]) -> Any:
        ids, mask = pad(sequences, self.model.config.pad_token_id or 0)
        with half_precision(self.training):
            return self.model(input_ids=ids, attention_mask=mask.long()).logits.float()
