"""Small files of each format, built on the spot, and a way to read them back."""

import io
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
