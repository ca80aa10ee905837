"""Web archives: WARC, and Common Crawl's text-only WET."""

from collections.abc import Iterator
from email.message import Message
from typing import Any

from warcio.archiveiterator import WARCIterator

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import ExpansionError, File, read_up_to
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.pages import deferred_page
from termweave.loaders.readers.records import Item, NoTextError, Record, UnreadableError, host, skip_for

_CAPTURES = ("response", "resource", "conversion", "revisit")
_PAGES = ("text/html", "application/xhtml+xml")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield each captured page, text or PDF, with its URL as the id. Rows count every record of the archive."""
    with file.open() as stream:
        for row, capture in enumerate(WARCIterator(stream), 1):
            if capture.rec_type in _CAPTURES:
                try:
                    yield _item(file, row, capture, options)
                except ExpansionError:
                    raise
                except UnreadableError as error:
                    yield skip_for(error, file.place.file, row)


def _item(file: File, row: int, capture: Any, options: ReadOptions) -> Item:
    url = (capture.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
    http = capture.http_headers
    if capture.rec_type == "revisit":
        raise NoTextError("A revisit, which refers to an earlier capture.")
    if http and not http.get_statuscode().startswith("2"):
        raise NoTextError(f"HTTP status {http.get_statuscode()}.")
    header = Message()
    header["Content-Type"] = (http or capture.rec_headers).get_header("Content-Type") or "text/html"
    kind, charset = header.get_content_type(), header.get_content_charset()
    if kind not in (*_PAGES, "text/plain", "application/pdf") or url.startswith(("metadata:", "dns:")):
        raise NoTextError(f"Not a page, but {kind[:100]}.")
    if url.endswith("/robots.txt"):
        raise NoTextError("Not a page, but rules for crawlers.")
    packing = (http.get_header("Content-Encoding") or "identity").lower() if http else "identity"
    # warcio hands on any other encoding, Brotli included, as if it were the page.
    if packing not in ("identity", "none", "gzip", "x-gzip", "deflate"):
        raise UnreadableError(f"Sent with the content encoding {packing[:20]!r}, which termweave cannot undo.")
    data = read_up_to(capture.content_stream(), limits.DOCUMENT, "a captured page")
    file.allowance.spend(max(0, len(data) - (capture.length or 0)))
    if capture.raw_stream.read(1) == b"" and getattr(capture.raw_stream, "limit", 0):
        raise UnreadableError("The archive ends in the middle of this record.")
    date = date_if_clear(capture.rec_headers.get_header("WARC-Date"))
    record = Record(file.place, row, None, id=url, source=host(url), date=date)
    if kind == "application/pdf":
        from termweave.loaders.readers.pdf import deferred_pdf

        return deferred_pdf(record, data)
    if kind == "text/plain":
        return record._replace(text=decode(data, options.encoding, charset=charset))
    return deferred_page(record, data, options, url=url, charset=charset)
