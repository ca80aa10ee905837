"""Paging through the results of the operator's queries."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

from termweave.loaders.collector.options import SearchPage
from termweave.loaders.collector.urls import normalise, origin_of
from termweave.loaders.collector.visits import Visit
from termweave.loaders.errors import InputError


def first_pages(search: SearchPage) -> list[Visit]:
    """Give the first page of each query."""
    urls = [_fill(search, query, 1, 0) for query in search.queries]
    if origin_of(urls[0]) != origin_of(_fill(search, "another", 2, 1)):
        raise InputError("The placeholders of --search belong after its host, in the path or the query.")
    return [Visit(url, "search", query=query, page=1) for url, query in zip(urls, search.queries, strict=True)]


class Pager:
    """Follows each query until a page adds no result."""

    def __init__(self, search: SearchPage) -> None:
        self._search = search
        self._seen: defaultdict[str, set[str]] = defaultdict(set)
        self._offsets: defaultdict[str, int] = defaultdict(int)

    def after(self, visit: Visit, results: Sequence[str], next_link: str | None) -> Visit | None:
        """Take in a page of results, and give the next page if there may be one."""
        query, page = visit.query or "", (visit.page or 1) + 1
        fresh = not self._seen[query].issuperset(results)
        self._seen[query].update(results)
        self._offsets[query] += len(results)
        url = next_link if self._search.next_selector else _fill(self._search, query, page, self._offsets[query])
        if not (fresh and url and page <= self._search.pages):
            return None
        return Visit(url, "search", parent=visit.url, query=query, page=page)


def _fill(search: SearchPage, query: str, page: int, offset: int) -> str:
    template = search.template.replace("{page}", str(page)).replace("{offset}", str(offset))
    url = normalise(template.replace("{query}", quote(query, safe="")))
    if url is None:
        raise InputError("--search must be an http:// or https:// URL with no login, of at most 8,000 characters.")
    return url
