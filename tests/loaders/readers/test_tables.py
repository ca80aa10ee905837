import csv
import gzip
import io
import json
from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from readers.samples import ods, read, save, workbook

from termweave.loaders.errors import InputError
from termweave.loaders.readers.records import clean

HEADER = ["id", "title", "text", "author", "label", "date"]
ROWS = [
    ["1", "Café", "Prices at the café rose, again, by £5", "Zoë", "money", "2024-03-15"],
    ["2", "Bridge", 'The bridge is "closed";\nuse the ferry', "Ann", "roads", "2024-01-02"],
]
EXPECTED = [(*row[:4], (row[4],), datetime.fromisoformat(row[5])) for row in ROWS]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def fields(result):
    return [(doc.id, doc.title, doc.text, doc.author, doc.labels, doc.date) for doc in result.docs]


def parquet(frame):
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SHEET = [["Export"], [], HEADER, *([int(row[0]), *row[1:5], date.fromisoformat(row[5])] for row in ROWS)]
SAVED = {
    "plain.csv": table(),
    "bom.csv": table().encode("utf-8-sig"),
    "utf16.csv": table().encode("utf-16"),
    "utf16-no-bom.csv": table().encode("utf-16-le"),
    "windows.csv": table(lineterminator="\r\n").encode("cp1252"),
    "mac.csv": table().replace("\n", "\r"),
    "semicolons.csv": table(delimiter=";"),
    "hint.csv": "sep=;\n" + table(delimiter=";"),
    "tabs.CSV": table(delimiter="\t"),
    "tabs.tsv": table(delimiter="\t"),
    "unicode-text.txt": table(delimiter="\t").encode("utf-16"),
    "no-suffix": table(),
    "title.csv": table([["Export, March"], ["Title", "All posts"], ["Date", "2024-04-01"], [], HEADER, *ROWS]),
    "header-case.csv": table([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "blank-rows.csv": table([HEADER, [], ROWS[0], [""] * 6, ROWS[1], [" "]]),
    "day-first.csv": table().replace("2024-03-15", "15/03/2024").replace("2024-01-02", "02/01/2024"),
    "packed.csv.gz": gzip.compress(table().encode()),
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "utf16.jsonl": LINES.encode("utf-16"),
    "array.json": json.dumps(RECORDS, indent=2),
    "nan.json": json.dumps([record | {"score": float("nan")} for record in RECORDS]),
    "described.json": json.dumps({"description": "An export of posts", "items": RECORDS}),
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"links": [{"rel": "next"}], "result": {"posts": RECORDS}}),
    "search-hits.json": json.dumps({"hits": {"hits": [{"_source": record} for record in RECORDS]}}),
    "by-id.json": json.dumps({row[0]: dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS}),
    "by-column.json": json.dumps({name: {"0": ROWS[0][n], "1": ROWS[1][n]} for n, name in enumerate(HEADER)}),
    "split.json": json.dumps({"columns": HEADER, "index": [0, 1], "data": ROWS}),
    "book.xlsx": workbook({"Posts": SHEET}),
    "book.ods": ods(SHEET),
    "frame.parquet": parquet(pl.DataFrame(RECORDS).with_columns(pl.col("date").str.to_date(), image=b"\x89PNG")),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    result = read(tmp_path / name, SAVED[name])
    assert fields(result) == EXPECTED
    assert not result.skips
    assert {doc.source for doc in result.docs} == {name}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text(st.sampled_from("ab ,;\t|\"'\n\\é"), min_size=1).filter(str.strip), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_csv(tmp_path, texts, separator):
    content = table([["id", "text"], *enumerate(texts)], delimiter=separator)
    assert read(tmp_path / "t.csv", content).texts == list(map(clean, texts))


def test_a_field_may_be_longer_than_the_csv_module_allows(tmp_path):
    assert read(tmp_path / "t.csv", table([["id", "text"], [1, "word, " * 40_000]])).texts == [("word, " * 40_000)[:-1]]


def test_a_late_accent_decides_the_encoding(tmp_path):
    content = table([["text"], *[["plain words"]] * 30_000, ["Le café est très bon à côté"]]).encode("cp1252")
    assert read(tmp_path / "t.csv", content).texts[-1] == "Le café est très bon à côté"


def test_encoding_option_overrules_the_guess(tmp_path):
    assert read(tmp_path / "t.csv", "text\nмир\n".encode("koi8-r"), encoding="koi8-r").texts == ["мир"]
    with pytest.raises(InputError, match="--encoding 'klingon'"):
        read(tmp_path / "t.csv", encoding="klingon")


def test_an_unclosed_quote_does_not_swallow_later_rows(tmp_path):
    result = read(tmp_path / "t.csv", 'id,text,label\n1,"open,a\n2,second,b\n3,"third, quoted",c\n')
    assert [(doc.row, doc.text) for doc in result.docs] == [(2, '"open'), (3, "second"), (4, "third, quoted")]


def test_quotes_in_unquoted_tsv_stay(tmp_path):
    assert read(tmp_path / "t.tsv", 'id\ttext\n1\t"Hi" she said\n').texts == ['"Hi" she said']


def test_a_row_with_too_many_cells_is_listed_not_cut(tmp_path):
    result = read(tmp_path / "t.csv", "id,text\n1,fine\n2,one, two\n3,also fine\n")
    assert result.texts == ["fine", "also fine"]
    assert [(skip.row, skip.broken) for skip in result.skips] == [(3, True)]


def test_a_single_column_keeps_its_commas(tmp_path):
    assert read(tmp_path / "t.csv", "text\none, two\nthree, four\n").texts == ["one, two", "three, four"]


@pytest.mark.parametrize(
    "content",
    [
        "ham,see you at the station\nspam,win a free prize now\nham,running late again today\n",
        "1,see you at the station\n2,win a free prize now\n3,running late again today\n",
        "see you at the station\nwin a free prize now\nrunning late again today\n",
        "comment,see you at the station\npost,win a free prize now\ncomment,running late again today\n",
    ],
)
def test_a_table_without_a_header_keeps_its_first_row(tmp_path, content):
    assert read(tmp_path / "t.csv", content).texts == [line.split(",")[-1] for line in content.splitlines()]


def test_an_unusual_text_column_is_found_by_its_contents(tmp_path):
    content = "ref,comments,remark\n1,4,the bridge is closed\n2,7,beans need a trellis\n"
    assert read(tmp_path / "t.csv", content).texts == ["the bridge is closed", "beans need a trellis"]


@pytest.mark.parametrize("names", [("question", "answer"), ("body", "summary")])
def test_two_text_columns_need_the_option(tmp_path, names):
    path = save(tmp_path / "t.csv", table([["id", *names], [1, "is the bridge closed", "it is open again"]]))
    with pytest.raises(InputError, match=f"'{names[0]}' or '{names[1]}'.*--text-column"):
        read(path)
    assert read(path, text_column=names[1].upper()).texts == ["it is open again"]
    with pytest.raises(InputError, match=r"no column 'nope'.*'id'"):
        read(path, text_column="nope")


def test_in_a_folder_an_ambiguous_file_is_only_skipped(tmp_path):
    save(tmp_path / "a.csv", "text,date\nfirst,01/02/2024\n")
    save(tmp_path / "b.txt", "second")
    result = read(tmp_path)
    assert result.texts == ["second"]
    assert "'01/02/2024'" in result.skips[0].reason
    assert "--date-order" in result.skips[0].reason


def test_a_late_date_settles_the_order_of_earlier_ones(tmp_path):
    result = read(tmp_path / "t.csv", "text,date\n" + "a,01/02/2024\n" * 2000 + "b,02/13/2024\n")
    assert result.docs[0].date == datetime(2024, 1, 2)


def test_a_bad_date_keeps_the_text_and_warns(tmp_path, caplog):
    result = read(tmp_path / "t.csv", "text,date\nfirst,last week\n")
    assert (result.texts, result.docs[0].date) == (["first"], None)
    assert "'last week' is not a date" in caplog.text


def test_records_of_different_shapes_in_one_file(tmp_path):
    posts = [{"id": n, "title": "T", "selftext": "a post of some length"} for n in range(1200)]
    reply = {
        "id": 2**70,
        "body": "a reply",
        "user": {"name": "bo"},
        "url": "https://www.example.org/1",
        "tags": ["x", 2],
    }
    last = read(tmp_path / "t.jsonl", "\n".join(map(json.dumps, [*posts, reply]))).docs[-1]
    assert (last.id, last.text, last.author, last.source) == (str(2**70), "a reply", "bo", "example.org")
    assert last.labels == ("x", "2")


def test_broken_null_and_blank_lines_are_listed_by_line(tmp_path):
    lines = ['{"text": "kept"}', '{"text": ', "", '{"text": null}', '{"text": " "}', "7", '{"text": "a\\ud800\\u0000"}']
    result = read(tmp_path / "t.jsonl", "\n".join(lines))
    assert result.texts == ["kept", "a\ufffd"]
    assert [(skip.row, skip.broken) for skip in result.skips] == [(2, True), (4, False), (5, False), (6, True)]


@pytest.mark.parametrize("name", ["t.json", "t.jsonl.gz", "t.csv.gz"])
def test_a_truncated_file_gives_what_it_holds_and_says_so(tmp_path, name):
    records = [{"id": n, "text": f"post number {n**5}"} for n in range(3000)]
    content = {
        "t.json": json.dumps(records).encode(),
        "t.jsonl.gz": gzip.compress("\n".join(map(json.dumps, records)).encode()),
        "t.csv.gz": gzip.compress(table([["id", "text"], *(record.values() for record in records)]).encode()),
    }[name]
    result = read(tmp_path / name, content[: len(content) // 2])
    assert 1000 < len(result.texts) < 3000
    assert result.texts == [record["text"] for record in records[: len(result.texts)]]
    assert [(skip.row, skip.broken) for skip in result.skips] == [(None, True)]


def test_a_json_post_brings_its_replies_but_not_its_tags(tmp_path):
    post = {"text": "a post: NaN, really", "hashtags": [{"text": "tag"}], "replies": [{"text": "a reply"}]}
    assert read(tmp_path / "t.json", json.dumps(post)).texts == ["a post: NaN, really", "a reply"]


def test_json_with_two_kinds_of_record_needs_the_option(tmp_path):
    content = json.dumps({"data": [{"text": "a post"}], "users": [{"description": "a profile"}]})
    with pytest.raises(InputError, match="'data' or 'users'"):
        read(tmp_path / "t.json", content)
    assert read(tmp_path / "t.json", text_column="text").texts == ["a post"]


def test_prose_that_mentions_column_names_is_not_a_table(tmp_path):
    content = "The form asks for\ntitle, author, date\nand nothing else.\nFill it in."
    assert read(tmp_path / "t.txt", content).texts == [content]


def test_column_options(tmp_path):
    content = "n,text,kind,date\n7,first,a;b,soon\n"
    (doc,) = read(tmp_path / "t.csv", content, id_column="n", label_column="kind", date_column="").docs
    assert (doc.id, doc.labels, doc.date) == ("7", ("a;b",), None)


def test_each_sheet_is_read_with_its_own_row_numbers(tmp_path):
    sheets = {
        "A": {(2, 1): "text", (3, 1): "first"},
        "Notes": [["About"], ["Made for the board"]],
        "B": [["body"], ["second"]],
    }
    result = read(tmp_path / "t.xlsx", workbook(sheets))
    assert [(doc.id, doc.row, doc.text) for doc in result.docs] == [
        ("t.xlsx/A:4", 4, "first"),
        ("t.xlsx/B:2", 2, "second"),
    ]
    assert [skip.file for skip in result.skips] == [f"{tmp_path}/t.xlsx/Notes"]
