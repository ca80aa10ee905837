import json
import subprocess
import sys

import polars as pl
import pytest
from typer.testing import CliRunner

from classification import topics
from termweave.cli.classify import app
from termweave.loaders.errors import InputError
from termweave.service import Workspace


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TERMWEAVE_WORKSPACE", raising=False)
    pl.DataFrame(topics.documents(8)).write_csv("train.csv")
    pl.DataFrame(topics.documents(4, seed=1)).write_ndjson("test.jsonl")


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def rows(line):
    return json.loads(run(f"{line} --format json").stdout)


def test_train_predict_and_evaluate(tmp_path):
    assert rows("train train.csv --out m --method linear")[0]["examples"] == 24
    first = rows("predict m test.jsonl --top 2")[0]
    assert (first["id"], first["label"], len(first["ranking"])) == ("space-0", "space", 2)
    table = pl.read_csv(run("predict m test.jsonl --top 2 --format csv").stdout_bytes)
    assert table["ranking"][0].startswith(f"space {first['score']}; ")
    assert table["terms"][0] == "; ".join(first["terms"])
    assert rows("evaluate m test.jsonl --plots plots")[0]["accuracy"] == 1
    assert (tmp_path / "plots" / "confusion.png").is_file()
    assert [row["support"] for row in rows("evaluate m test.jsonl --show classes")] == [4, 4, 4]
    assert rows("evaluate train.csv test.jsonl --method linear --folds 3")[0]["documents"] == 36


def test_a_mapping_gives_subclasses(tmp_path):
    (tmp_path / "map.csv").write_text("from,to,subclass\nspace,work,space\ncooking,work,food\nfootball,play,\n")
    run("train train.csv --out m --method linear --mapping map.csv")
    assert [row["sublabel"] for row in rows("predict m test.jsonl")[:3]] == ["work/space", "work/food", "play"]
    assert rows("evaluate m test.jsonl --mapping map.csv")[0]["subclass_accuracy"] == 1


def test_the_workspace_serves_as_unlabelled_text_and_says_so():
    Workspace("termweave-workspace").add(topics.unlabelled(50, seed=2))
    result = run("train train.csv --out m --encoder none --format json")
    assert json.loads(result.stdout)[0]["unlabelled"] == 150
    assert "--no-unlabelled" in result.stderr
    assert rows("train train.csv --out m --encoder none --no-unlabelled")[0]["unlabelled"] == 0
    assert rows("train train.csv --out m --method cosine --unlabelled test.jsonl")[0]["unlabelled"] == 12
    assert len(rows("predict m")) == 150


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train train.csv --out train.csv", "left alone"),
        ("train train.csv --out nowhere/m", "no folder"),
        ("train train.csv --out m --seed orbit", "only one of"),
        ("train train.csv --out m --method lstm --epochs five", "whole numbers"),
        ("train train.csv --out m --unlabelled absent.csv", "no file"),
        ("predict train.csv test.jsonl", "not a termweave model"),
        ("predict m test.jsonl --write", "Ingest the files"),
    ],
)
def test_mistakes_are_explained(line, message):
    with pytest.raises(InputError, match=message):
        run(line)


def test_the_commands_import_nothing_heavy():
    code = "import sys, termweave.cli.classify; print({'numpy', 'polars', 'sklearn', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
