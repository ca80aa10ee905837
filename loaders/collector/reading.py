"""What a fetched page gives: a document, links, or search results."""

import hashlib
from dataclasses import dataclass, field

from termweave.loaders.collector.client import Response
from termweave.loaders.collector.content import Links, as_text, is_markup, read_page
from termweave.loaders.collector.journal import Entry, now
from termweave.loaders.collector.options import CollectOptions, SearchPage
from termweave.loaders.collector.visits import Visit, VisitError
from termweave.loaders.readers.pages import Page
from termweave.loaders.readers.records import NoTextError, content_hash, host, skip_for


@dataclass
class Reading:
    """The log's line for a page, the visits that it leads to, and its document if it has text."""

    entry: Entry
    found: list[Visit] = field(default_factory=list)
    document: Entry | None = None


def read(visit: Visit, response: Response, options: CollectOptions, search: SearchPage | None) -> Reading:
    """Read a page. Links are kept even if it has no text, as index pages often have none."""
    reading = Reading({"bytes": len(response.body), "sha256": hashlib.sha256(response.body).hexdigest()})
    markup = is_markup(response.body, response.content_type)
    try:
        text = as_text(response.body, response.charset, options.read)
        if search and visit.kind == "search":
            _results(reading, visit, Links(text, visit.url), search)
            return reading
        if visit.depth < options.depth and markup:
            links = Links(text, visit.url).all()
            reading.found = [Visit(url, "link", visit.depth + 1, visit.url, query=visit.query) for url in links]
        reading.document = _document(visit, read_page(text, visit.url, options.read, markup=markup))
    except VisitError:
        raise
    except Exception as error:  # As in ingest, a page that breaks the extractor costs only itself.
        skip = skip_for(error, visit.url)
        reading.entry |= {"outcome": "unreadable" if skip.broken else "no_text", "reason": skip.reason}
    return reading


def _results(reading: Reading, visit: Visit, links: Links, search: SearchPage) -> None:
    results = links.matching(search.result_selector)
    following = links.matching(search.next_selector) if search.next_selector else []
    reading.found = [Visit(url, "result", parent=visit.url, query=visit.query, page=visit.page) for url in results]
    reading.entry |= {"outcome": "searched", "results": results, "next": next(iter(following), None)}
    if not results and visit.page == 1:
        reading.entry["reason"] = f"No link matches --result-selector {search.result_selector!r}."


def _document(visit: Visit, page: Page) -> Entry:
    if not page.text and not page.title:
        raise NoTextError("No text.")
    fetched = now()
    return {
        "id": visit.url,
        "title": page.title,
        "text": page.text,
        "source": host(visit.url),
        "author": page.author,
        "date": page.date or fetched,
        "fetched": fetched,
        "query": visit.query,
        "hash": content_hash(page.title or "", page.text),
    }
