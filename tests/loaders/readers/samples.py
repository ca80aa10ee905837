"""Small files of each format, built on the spot, and a way to read them back."""

import contextlib
import io
import sqlite3
import struct
import tarfile
import zipfile
import zlib
from types import SimpleNamespace
from xml.sax.saxutils import escape

import xlsxwriter

from termweave.loaders.readers import walk
from termweave.loaders.readers.batches import finish
from termweave.loaders.readers.options import ReadOptions


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, content=None, **options):
    """Give a path's `docs`, their `texts`, and its `skips`, first saving `content` there if it is given."""
    if content is not None:
        save(path, content)
    batch = finish(list(walk.read([path], ReadOptions(**options))))
    docs = [
        SimpleNamespace(**found._asdict(), title=batch.texts[found.hash][0], text=batch.texts[found.hash][1])
        for found in batch.found
    ]
    return SimpleNamespace(docs=docs, texts=[doc.text for doc in docs], skips=batch.skips)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def workbook(sheets):
    """`sheets` maps a name to rows, or to a mapping of (row, column) to a value."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            if not isinstance(rows, dict):
                rows = {(y, x): cell for y, cells in enumerate(rows) for x, cell in enumerate(cells)}
            for (y, x), cell in rows.items():
                sheet.write(y, x, cell)
    return buffer.getvalue()


def ods(rows):
    """An OpenDocument workbook of one sheet, whose cells are strings, integers or dates."""

    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        kind, attribute = ("float", "value") if isinstance(value, int) else ("date", "date-value")
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>" for cells in rows)
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f'<office:document-content {names}><office:body><office:spreadsheet><table:table table:name="Posts">{body}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def pdf(*pages, title=""):
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>"
        % (len(pages), b" ".join(b"%d 0 R" % (5 + 2 * n) for n in range(len(pages)))),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        b"<</Title(%s)/Author(Ann)/CreationDate(D:20240315120000+01'00')>>" % title.encode(),
    ]
    for text in pages:
        content = text if isinstance(text, bytes) else zlib.compress(f"BT/F1 12 Tf 20 700 Td({text})Tj ET".encode())
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents %d 0 R>>"
            % (len(objects) + 2)
        )
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(content), content))
    out, index = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(out)
        out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer<</Size %d/Root 1 0 R/Info 4 0 R>>\nstartxref\n%d\n%%%%EOF" % (size, len(out))
    return out + b"xref\n0 %d\n" % size + index + trailer


def compound(tree):
    """A compound file, as Outlook writes. `tree` maps names to bytes or to further trees; all must be small."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_links = [["Root Entry", 5, free, free, 0, 0]], b"", []

    def add(parent, children):
        nonlocal small
        for name, content in children.items():
            entry = [name, 1, parent[3], free, 0, 0]
            parent[3] = len(entries)
            entries.append(entry)
            if isinstance(content, dict):
                add(entry, content)
                continue
            start, count = len(small_links), -(-len(content) // 64)
            entry[1], entry[4], entry[5] = 2, start, len(content)
            small_links.extend([*range(start + 1, start + count), end])
            small += content.ljust(64 * count, b"\0")

    def padded(data, filler=b"\0"):
        return data + filler * (-len(data) % 512)

    add(entries[0], tree)
    entries[0][4:] = 1, len(small)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, *rest)
        for name, kind, *rest in entries
    )
    runs = [padded(small), padded(struct.pack(f"<{len(small_links)}I", *small_links), b"\xff"), padded(directory)]
    links, starts = [0xFFFFFFFD], []
    for run in runs:
        starts.append(len(links))
        links += [*range(len(links) + 1, len(links) + len(run) // 512), end]
    counts = (0, 1, starts[2], 0, 4096, starts[1], len(runs[1]) // 512, end, 0, 0)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return padded(head, b"\xff") + padded(struct.pack(f"<{len(links)}I", *links), b"\xff") + b"".join(runs)


def outlook(properties, *attachments, header=32):
    """The tree of a message or an attachment. A property is a string, bytes, a time in ticks, or a message's tree."""
    tree, listing = {}, bytes(header)
    for key, value in properties.items():
        kind = {str: 0x1F, bytes: 0x102, int: 0x40, dict: 0x0D}[type(value)]
        listing += struct.pack("<HH4xQ", kind, key, value if kind == 0x40 else 0)
        if kind != 0x40:
            tree[f"__substg1.0_{key:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
    for number, attachment in enumerate(attachments):
        tree[f"__attach_version1.0_#{number:08X}"] = outlook(attachment, header=8)
    return tree | {"__properties_version1.0": listing}


def open_document(body, doctype=""):
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text"))
    content = f"{doctype}<office:document-content {names}><office:text>{body}</office:text></office:document-content>"
    return zipped({"content.xml": content, "meta.xml": "<meta><title>Plan</title><creator>Ann</creator></meta>"})


def epub(*chapters, **members):
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="c%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers[::-1])
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    package = f"<package><title>Plan</title><creator>Ann</creator>{items}{spine}</package>"
    return zipped(
        {"META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>', "book/a.opf": package}
        | {f"book/c {n}.xhtml": f"<html><head><title/></head><body>{chapters[n]}</body></html>" for n in numbers}
        | members
    )


def database(script):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def warc_record(kind, url, block, content_type="application/http; msgtype=response"):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2024-03-15T10:00:00Z\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def response(url, body, content_type="text/html", status="200 OK", headers=""):
    return warc_record(
        "response", url, f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n{headers}\r\n".encode() + body
    )
