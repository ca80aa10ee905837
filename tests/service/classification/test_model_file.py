import io
import json
import zipfile

import numpy as np
import pytest

from termweave.loaders.errors import InputError
from termweave.service.classification import Classifier
from termweave.service.classification.archive import MANIFEST


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, change(content) if member == name else content)


@pytest.fixture
def saved(linear, tmp_path):
    linear.save(tmp_path / "model")
    return tmp_path / "model"


def test_the_file_is_private_and_holds_only_data(saved):
    with zipfile.ZipFile(saved) as archive:
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {"json", "npy", "parquet"}
    assert saved.stat().st_mode & 0o077 == 0


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved, MANIFEST, lambda content: json.dumps(json.loads(content) | {"format": 2}))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        Classifier.load(saved)


def test_a_pickled_array_is_refused(saved):
    np.save(buffer := io.BytesIO(), np.array([{}], dtype=object), allow_pickle=True)
    rewrite(saved, "0/bias.npy", lambda _: buffer.getvalue())
    with pytest.raises(InputError, match="damaged"):
        Classifier.load(saved)


def test_a_cut_or_missing_file_is_explained(saved):
    saved.write_bytes(saved.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        Classifier.load(saved)
    with pytest.raises(InputError, match="no model"):
        Classifier.load(saved.with_name("absent"))


def test_saving_replaces_a_model_and_nothing_else(linear, saved, tmp_path):
    linear.save(saved)
    (tmp_path / "labels.csv").write_text("text,label\n")
    for precious in (tmp_path / "labels.csv", tmp_path):
        with pytest.raises(InputError, match="left alone"):
            linear.save(precious)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.csv", "model"]
