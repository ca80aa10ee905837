import csv
import io

import polars as pl
import pytest

from termweave.service import InputError, Workspace
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus

PLAIN = "id,title,text,author,label\n1,Pump recall,The valve leaks,Ann Lee,fault\n2,,The pump runs,Bo,no fault\n"
WIDE = (
    "id,title,text,author,label,Vendor Name,score\n"
    "1,Pump recall,The valve leaks,Ann Lee,fault,Acme Pumps,=7\n"
    "2,,The pump runs,Bo,no fault,,\n"
)


def ingest(workspace, file, text):
    file.write_text(text)
    workspace.ingest(file)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fields")
    workspace = Workspace(folder / "workspace")
    ingest(workspace, folder / "a.csv", WIDE)
    workspace.add([{"id": "b.txt:3", "text": "The pump runs", "author": "Cy", "Vendor Name": "Bolt"}], source="notes")
    hashes = workspace.show("1")["hash"]
    predictions.save(Corpus(workspace._folder), pl.DataFrame({"hash": hashes, "predicted": "leak", "confidence": 0.5}))
    return workspace


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("title:pumps", "1"),
        ("text:pump", "2 b.txt:3"),
        ("title:(valve OR recall) text:valve", "1"),
        ("author:lee", "1"),
        ("pump NOT author:bo", "1 b.txt:3"),
        ("label:FAULT", "1"),
        ('label:"no fault"', "2"),
        ("label:*fault", "1 2"),
        ("id:b.txt:3", "b.txt:3"),
        ("id:(1 OR 2)", "1 2"),
        ("source:notes", "b.txt:3"),
        ("language:en valve", "1"),
        ("vendor_name:acme", "1"),
        ("Vendor_Name:bol*", "b.txt:3"),
        ("NOT vendor_name:*", "2"),
        ("column_score:7", "1"),
        ("predicted:leak", "1"),
        ("acme", ""),
    ],
)
def test_fields_match(workspace, query, ids):
    assert sorted(workspace.search(query)["id"]) == ids.split()


@pytest.mark.parametrize(
    ("query", "message"),
    [("vendr:acme", "no field 'vendr'.*vendor_name"), ("date:2024", "--since"), ("label:falt~1", "whole value")],
)
def test_a_field_that_cannot_be_searched_is_named(workspace, query, message):
    with pytest.raises(InputError, match=message):
        workspace.search(query)


def test_columns_follow_the_usual_ones(workspace, cli):
    added = {"predicted": "leak", "confidence": 0.5, "Vendor Name": "Acme Pumps", "column_score": "=7"}
    for rows in (workspace.show("1"), workspace.search("valve"), workspace.documents().filter(id="1")):
        assert list(rows.row(0, named=True).items())[-4:] == list(added.items())
    assert dict(workspace.search("runs").select("id", "Vendor Name").iter_rows()) == {"2": None, "b.txt:3": "Bolt"}
    assert "Vendor Name: Acme Pumps\n" in cli("show", "1", "--workspace", workspace.path).out
    printed = cli("search", "valve", "--workspace", workspace.path, "--format", "csv").out
    assert next(csv.DictReader(io.StringIO(printed)))["column_score"] == "'=7"


def test_adding_columns_leaves_the_corpus_the_same(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    ingest(workspace, tmp_path / "a.csv", PLAIN)
    workspace.build()
    before = workspace._folder.manifest()
    ingest(workspace, tmp_path / "a.csv", WIDE)
    assert workspace._folder.manifest().corpus == before.corpus
    assert workspace.status()["terms"] is not None
    assert workspace.search("vendor_name:acme")["id"].to_list() == ["1"]


def test_records_in_memory_that_differ_only_in_a_column_are_both_kept(tmp_path):
    workspace, record = Workspace(tmp_path / "workspace"), {"text": "The valve leaks"}
    for added in ({}, {"shop": "north"}, {"shop": "north"}, {"shop": "south"}):
        workspace.add([record | added])
    assert sorted(workspace.documents()["shop"]) == ["north", "south"]


def test_columns_go_with_their_occurrence(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    workspace.add([{"text": "The valve leaks", "shop": "north"}], source="kept")
    workspace.add([{"text": "The valve leaks", "shop": "south", "till": "4"}], source="gone")
    workspace.remove("gone", yes=True)
    stored = pl.concat(map(pl.read_parquet, workspace.path.glob("documents/occurrences-*")))
    assert stored["fields"].to_list() == [[{"name": "shop", "text": "north"}]]
    with pytest.raises(InputError, match="no field 'till'"):
        workspace.search("till:4")
