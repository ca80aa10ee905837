"""RSS and Atom feeds."""

import io
import time
from collections.abc import Iterator
from typing import Any

import feedparser

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.escaped import as_plain, from_html, links
from termweave.loaders.readers.fields import as_fields
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, NoTextError, Record, UnreadableError, host, skip_for


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each item, numbered from 1."""
    markup = decode(file.read(limits.DOCUMENT, "a feed"), options.encoding).lstrip()
    # feedparser expands entities without a limit.
    if "<!ENTITY" in markup:
        raise UnreadableError("Declares XML entities, which could expand without limit. Remove its DOCTYPE.")
    if markup.count("<") > limits.TAGS:
        raise UnreadableError(f"More than {limits.TAGS:,} tags, the limit for a feed. Split it.")
    # Given anything but a stream, feedparser would look for a file or an address of that name.
    parsed = feedparser.parse(
        io.BytesIO(markup.encode("utf-8", "replace")),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    for row, entry in enumerate(parsed.entries, 1):
        try:
            yield _record(Record(file.place, row, None), entry, parsed.feed)
        except UnreadableError as error:
            yield skip_for(error, file.place.file, row)
    if parsed.bozo and not any(end in markup[-5000:] for end in ("</rss>", "feed>", "RDF>")):
        raise UnreadableError(f"The feed is cut short at item {len(parsed.entries):,}.")
    if not parsed.entries:
        raise NoTextError("The feed has no items.")


def _record(record: Record, entry: Any, feed: Any) -> Record:
    bodies = [*entry.get("content", []), entry.get("summary_detail") or {"value": entry.get("summary", "")}]
    texts = list(dict.fromkeys(map(_text, bodies)))
    text = max(texts, key=len)
    others = "\n\n".join(other for other in texts if other not in text)
    moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    addresses = links(" ".join(body["value"] for body in bodies))
    return record._replace(
        text=text,
        title=_text(entry.get("title_detail") or {"value": ""}),
        id=entry.get("id") or entry.get("link"),
        author=entry.get("author_detail", {}).get("name") or entry.get("author") or feed.get("author"),
        source=host(feed.get("link")) or host(entry.get("link")) or feed.get("title"),
        date=date_if_clear(time.strftime("%Y-%m-%dT%H:%M:%S", moment)) if moment else None,
        labels=tuple(tag["term"] for tag in entry.get("tags", []) if tag.get("term")),
        fields=as_fields(
            [("url", entry.get("link")), ("feed", feed.get("title")), ("summary", others), ("links", addresses)]
        ),
    )


def _text(body: Any) -> str:
    kind = body.get("type", "text/plain")
    if "html" in kind:
        # RSS calls every description HTML, even one that is plain text with line breaks and angle brackets.
        return from_html(body["value"]) if body["value"].startswith("<") else as_plain(body["value"])
    return str(body["value"]) if kind.startswith("text/") else ""
