"""Transformers, which fetches the neural methods' models, obeys the proxy too."""

import pytest
import transformers
from collector.conftest import names, serve, socks  # noqa: F401 (fixtures)
from collector.sites import reply
from collector.test_downloads import HOSTS, site  # noqa: F401 (a fixture)
from tokenizers import Tokenizer, models

from termweave.service.classification.neural.transformer import Transformer


@pytest.mark.parametrize("variable", ["TERMWEAVE_PROXY", "ALL_PROXY"])
def test_a_transformer_comes_through_the_proxy(site, socks, names, monkeypatch, tmp_path, variable):  # noqa: F811
    published = tmp_path / "published"
    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "word": 1}, unk_token="[UNK]"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(published)
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=2, **sizes)).save_pretrained(published)
    for number, file in enumerate(published.iterdir()):
        route = reply(file.read_bytes(), X_Repo_Commit="c" * 40, ETag=f"{number:040}")
        site.routes |= {f"/maker/model/resolve/{revision}/{file.name}": route for revision in ("main", "c" * 40)}
    site.otherwise = reply("", status=404, X_Error_Code="EntryNotFound", X_Repo_Commit="c" * 40)
    monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # It remembers the address of an earlier hub.
    proxy = socks(HOSTS)
    monkeypatch.setenv(variable, proxy.url)
    network = Transformer.pretrained("maker/model", {"classes": 2, "words": []})
    assert "word" in network.words
    assert {request.peer for request in site.requests} == {proxy.EXIT}
    assert names.asked == []
