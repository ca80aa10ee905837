"""The command that collects the text of web pages."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from termweave.cli.groups import group
from termweave.cli.ingest import AllText, Selector
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note, progress_line
from termweave.loaders.collector.options import CollectOptions, SearchPage
from termweave.loaders.errors import InputError, TermweaveError
from termweave.loaders.readers.options import ReadOptions

_DEFAULT = CollectOptions()


def _search(
    search: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="A search page's URL, with {query} and {page} or {offset}.")
    ] = None,
    query: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="What to search for. Repeatable.")] = None,
    result_selector: Annotated[str | None, typer.Option(metavar="CSS", help="The result links.")] = None,
    next_selector: Annotated[str | None, typer.Option(metavar="CSS", help="The link to the next page.")] = None,
    search_pages: Annotated[int, typer.Option(metavar="N", help="Pages of results for a query.")] = SearchPage.pages,
) -> SearchPage | None:
    if search is None:
        if query or result_selector or next_selector:
            raise InputError("--query, --result-selector and --next-selector need --search, the search page's URL.")
        return None
    return SearchPage(
        template=search,
        queries=query or (),
        result_selector=result_selector or "",
        next_selector=next_selector,
        pages=search_pages,
    )


def _options(
    proxy: Annotated[
        str | None, typer.Option(metavar="URL", help="socks5h://HOST:PORT, or none. Also read from TERMWEAVE_PROXY.")
    ] = None,
    scope: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="Another HOST[:PORT] or *.DOMAIN to visit. Repeatable.")
    ] = None,
    depth: Annotated[int, typer.Option(metavar="N", help="How many links deep to go.")] = _DEFAULT.depth,
    max_pages: Annotated[int, typer.Option(metavar="N", help="In the whole collection.")] = _DEFAULT.max_pages,
    max_bytes: Annotated[int, typer.Option(metavar="N", help="Of one page, decompressed.")] = _DEFAULT.max_bytes,
    max_time: Annotated[float, typer.Option(metavar="SECONDS", help="Of this run.")] = _DEFAULT.max_time,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Of one request.")] = _DEFAULT.timeout,
    delay: Annotated[float, typer.Option(metavar="SECONDS", help="Between requests to a host.")] = _DEFAULT.delay,
    connections: Annotated[int, typer.Option(metavar="N", help="Hosts visited at once.")] = _DEFAULT.connections,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Try again what earlier runs failed.")] = False,
    contact: Annotated[str | None, typer.Option(metavar="TEXT", help="An address to give to site owners.")] = None,
    all_text: AllText = False,
    title_selector: Selector = None,
    text_selector: Selector = None,
) -> CollectOptions:
    values = {**locals(), "scope": scope or ()}
    read = ReadOptions(**{name: values.pop(name) for name in ("all_text", "title_selector", "text_selector")})
    return CollectOptions(**values, read=read)


_SEARCH = group(_search)
_OPTIONS = group(_options)


def collect(
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The documents. The log is FILE.jsonl.log.")],
    url: Annotated[list[str] | None, typer.Argument(metavar="[URL]...", help="Pages to start from.")] = None,
    urls: Annotated[Path | None, typer.Option(metavar="FILE", help="A file of URLs, one a line.")] = None,
    search: SearchPage | None = _SEARCH,
    options: CollectOptions = _OPTIONS,
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", hidden=True)] = None,
    form: Format = "table",
) -> None:
    """Collect the text of web pages, for ingest. Run it again to resume."""
    from termweave.loaders.readers.lists import read_lines
    from termweave.service.collect import collect

    if workspace:
        note(f"collect leaves the workspace as it is. Add the pages to it with `termweave ingest {out}`.")
    # read_lines keeps #hashtags for lists of words. Here any line that starts so is a comment.
    listed = [line for line in read_lines(urls) if not line.startswith("#")] if urls else []
    try:
        with progress_line() as progress:
            result = collect([*(url or ()), *listed], out=out, search=search, options=options, progress=progress)
    except KeyboardInterrupt:
        note("Interrupted. Run the same command to resume.")
        raise typer.Exit(130) from None
    emit([asdict(result)], form)
    if not result.documents and not result.pending:
        raise TermweaveError(f"No page gave any text. {result.log} has the reason for each URL.")
