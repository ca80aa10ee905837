"""Reading a file again in another way replaces its earlier reading, and keeps the work on it."""

import logging
import zipfile

import polars as pl
import pytest

from termweave.service import ReadOptions, Workspace

ROWS = "text,who\nThe rocket left for the orbit.,ann\nThe crêpe is in the oven.,bo\nThe mast of the yacht.,cy\n"
BY_WHO = ReadOptions(author_column="who")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "w")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "p.csv").write_text(ROWS)
    return tmp_path / "p.csv"


def held(workspace):
    return sorted(workspace.documents().select("text", "author").rows(), key=str)


@pytest.mark.parametrize("options", [BY_WHO, ReadOptions(id_column="who"), ReadOptions(source_column="who")])
def test_other_options_give_what_a_first_ingest_with_them_would(workspace, file, tmp_path, options):
    workspace.ingest(file)
    workspace.ingest(file, options=options)
    fresh = Workspace(tmp_path / "fresh")
    fresh.ingest(file, options=options)
    assert workspace.documents().equals(fresh.documents())


def test_the_same_holds_inside_an_archive(workspace, tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p.csv", ROWS)
    workspace.ingest(tmp_path / "p.zip")
    workspace.ingest(tmp_path / "p.zip", options=ReadOptions(text_column="who"))
    assert sorted(workspace.documents()["text"]) == ["ann", "bo", "cy"]


def test_verdicts_and_predictions_follow_a_text_to_its_new_reading_and_back(workspace, file):
    workspace.ingest(file, options=ReadOptions(encoding="cp1251"))
    workspace.expand(["rocket"], name="e")
    workspace.judge("e", [("document", "p.csv:3", False)])
    workspace.annotate(workspace.show("p.csv:3").select("hash", predicted=pl.lit("food"), confidence=0.5))
    for encoding, word in (("utf-8", "crêpe"), ("cp1252", "crÃªpe"), ("cp1251", "crГЄpe")):
        workspace.ingest(file, options=ReadOptions(encoding=encoding))
        ((digest, text),) = workspace.show("p.csv:3").select("hash", "text").rows()
        assert word in text
        assert workspace.judgements("e").select("hash", "accepted").rows() == [(digest, False)]
        assert workspace.query("MATCH (d:Document) WHERE d.predicted = 'food' RETURN d.hash AS h") == [{"h": digest}]
        assert sum(len(pl.read_parquet(part)) for part in workspace.path.glob("documents/texts-*")) == 3


def test_a_file_that_has_grown_is_replaced_too(workspace, file):
    workspace.ingest(file)
    file.write_text(f"{ROWS}The loan is due.,di\n")
    workspace.ingest(file, options=ReadOptions(text_column="who"))
    assert sorted(workspace.documents()["text"]) == ["ann", "bo", "cy", "di"]


def test_records_that_have_left_the_file_stay(workspace, file):
    workspace.ingest(file)
    file.write_text("text,who\nThe loan is due.,di\nThe mast of the yacht.,cy\n")
    workspace.ingest(file, options=BY_WHO)
    assert held(workspace) == [
        ("The crêpe is in the oven.", None),
        ("The loan is due.", "di"),
        ("The mast of the yacht.", "cy"),
        ("The rocket left for the orbit.", None),
    ]


def test_a_reading_that_gives_nothing_replaces_nothing(workspace, file, tmp_path):
    (tmp_path / "in").mkdir()
    file.rename(tmp_path / "in/p.csv")
    (tmp_path / "in/q.csv").write_text("words\nThe loan is due.\n")
    workspace.ingest(tmp_path / "in")
    workspace.ingest(tmp_path / "in", options=ReadOptions(text_column="words"))
    assert len(workspace.documents()) == 4


@pytest.mark.parametrize(
    ("first", "second"), [(None, BY_WHO), (ReadOptions(encoding="cp1251"), ReadOptions(encoding="utf-8"))]
)
def test_a_reading_that_format_1_did_not_record_is_known_by_its_text(workspace, file, first, second):
    workspace.ingest(file, options=first)
    (stored,) = workspace.path.glob("documents/occurrences-*")
    pl.read_parquet(stored).drop("reading").write_parquet(stored)
    workspace.ingest(file, options=second)
    assert len(held(workspace)) == 3
    assert held(workspace)[0] == ("The crêpe is in the oven.", "bo" if second == BY_WHO else None)


@pytest.mark.parametrize(("content", "advised"), [("caf\ufffd au lait".encode(), False), (b"caf\xe9 au lait", True)])
def test_another_encoding_is_advised_only_where_it_could_help(workspace, tmp_path, caplog, content, advised):
    (tmp_path / "a.txt").write_bytes(content)
    with caplog.at_level(logging.WARNING, "termweave"):
        workspace.ingest(tmp_path / "a.txt", options=ReadOptions(encoding="utf-8"))
    assert ("ingest it again with --encoding" in caplog.text) == advised
    assert "remove" not in caplog.text


def test_a_field_whose_markup_format_1_kept_is_replaced_by_its_plain_text(workspace, tmp_path, monkeypatch):
    (file := tmp_path / "posts.csv").write_text("id,text\n1,<p>Salt &amp; pepper</p>\n")
    with monkeypatch.context() as earlier:
        earlier.setattr("termweave.loaders.readers.rows.as_plain", lambda text: text)
        workspace.ingest(file)
    assert "&amp;" in workspace.documents()["text"].item()
    (stored,) = workspace.path.glob("documents/occurrences-*")
    pl.read_parquet(stored).drop("reading").write_parquet(stored)
    file.touch()
    workspace.ingest(file)
    assert workspace.documents()["text"].to_list() == ["Salt & pepper"]
