"""The columns that fill no role are kept beside the record."""

import base64
import json

from readers.samples import read

from termweave.loaders.readers import limits


def test_other_columns_are_kept_and_those_in_use_are_not_repeated(tmp_path):
    table = "id,vendor,text,site,forum,url,note\n1,Acme,Patch now,a,b,https://example.org/1,\n2,,Patch later,,b,,\n"
    first, second = read(tmp_path / "t.csv", table).docs
    assert first.fields == (("vendor", "Acme"), ("forum", "b"), ("url", "https://example.org/1"))
    assert (second.source, second.fields) == ("b", ())


def test_nested_keys_and_scalars_are_spelt_as_text(tmp_path):
    record = {"text": "a", "cve": {"score": 9.0, "known": False}, "os": ["x", "y"], "none": None, "parts": [{"a": 1}]}
    (doc,) = read(tmp_path / "t.jsonl", json.dumps(record)).docs
    assert dict(doc.fields) == {"cve.score": "9", "cve.known": "false", "os": "x, y"}


def test_media_are_not_kept_but_hashes_are(tmp_path):
    image = bytes(range(256)) * 2
    record = {
        "text": "a",
        "uri": f"data:image/png;base64,{base64.b64encode(image).decode()}",
        "drawing": "data:image/svg+xml;utf8,<svg/>",
        "bare": base64.b64encode(image).decode(),
        "wrapped": base64.encodebytes(image).decode(),
        "small": base64.b64encode(b"\x89PNG\r\n\x1a\n" + image[:60]).decode(),
        "printed": str(image),
        "sha512": "ab" * 64,
    }
    assert read(tmp_path / "t.jsonl", json.dumps(record)).docs[0].fields == (("sha512", "ab" * 64),)


def test_fields_are_bounded(tmp_path):
    record = {"text": "a", "long": "word " * limits.FIELD} | {f"k{n}": n for n in range(2 * limits.FIELDS)}
    (doc,) = read(tmp_path / "t.jsonl", json.dumps(record)).docs
    assert len(doc.fields) == limits.FIELDS
    assert len(dict(doc.fields)["long"]) == limits.FIELD
