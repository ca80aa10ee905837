import asyncio
import hashlib
import signal
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace
from datetime import datetime

import pytest

from collector.sites import QUICK, documents, in_turn, log, outcomes, page, redirect, reply, run, stall, texts
from termweave.loaders.collector.journal import log_path, open_journal
from termweave.loaders.errors import InputError
from termweave.loaders.readers.options import ReadOptions
from termweave.service.collect import SearchPage, collect, collect_async


def test_the_log_traces_each_url(serve, out):
    home = page("Home", "/copy", "/gone", "/moved", "/#top")
    site = serve({"/": home, "/copy": page("Home"), "/moved": redirect("/new"), "/new": page("New")})
    seen = []
    collect([site.url], out=out, options=replace(QUICK, depth=1), progress=lambda *step: seen.append(step))
    entries = {entry["url"].removeprefix(site.url): entry for entry in log(out) if "url" in entry}
    assert outcomes(out, site) == {
        "/": "saved",
        "/copy": "duplicate",
        "/gone": "http_error",
        "/moved": "redirected",
        "/new": "saved",
    }
    assert all(datetime.fromisoformat(entry["time"]).tzinfo for entry in entries.values())
    assert entries["/"]["sha256"] == hashlib.sha256(home.encode()).hexdigest()
    assert entries["/"]["hash"] == entries["/copy"]["hash"] == documents(out)[0]["hash"]
    assert entries["/copy"]["duplicate_of"] == entries["/new"]["parent"] == site.url + "/"
    assert (entries["/gone"]["status"], entries["/new"]["via"]) == (404, [site.url + "/moved"])
    assert (seen[0], seen[-1]) == (("Collecting", 0, 1), ("Collecting", 4, 4))


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_without_loss_or_refetching(serve, out, sign):
    reached = threading.Event()
    routes = {f"/{number}": page(f"Page {number}", f"/{2 * number}", f"/{2 * number + 1}") for number in range(1, 16)}
    routes["/6"] = in_turn(lambda handler: (reached.set(), stall(handler)), routes["/6"])
    site = serve(routes)
    command = [sys.executable, "-m", "termweave.cli", "collect", site.url + "/1", "--out", out]
    with subprocess.Popen([*command, "--depth=3", "--delay=0", "--max-time=20"], stderr=subprocess.PIPE) as process:
        assert reached.wait(20)
        process.send_signal(sign)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == (130 if sign == signal.SIGINT else -sign)
    before = log_path(out).read_bytes()
    assert len(documents(out)) == 5
    assert run(out, site.url + "/1", depth=3).documents == 15
    assert texts(out) == sorted(f"Page {number}" for number in range(1, 16))
    assert Counter(site.pages) == dict.fromkeys(routes, 1) | {"/6": 2}
    assert log_path(out).read_bytes().startswith(before)


def test_a_kill_at_any_write_loses_and_repeats_nothing(serve, out):
    routes = {f"/?q=a&p={number}": page("", f"/{min(number, 2)}") for number in (1, 2, 3)}
    site = serve(routes | {"/1": page("One", "/3"), "/2": redirect("/4"), "/3": page("Three"), "/4": page("Four")})
    search = SearchPage(template=site.url + "/?q={query}&p={page}", queries=["a"], result_selector="a")
    run(out, search=search, depth=1)
    entries, everything = log(out), set(site.pages)
    lines, saved = log_path(out).read_bytes().splitlines(True), out.read_bytes().splitlines(True)
    for cut in range(2, len(lines)):
        kept = sum(entry.get("outcome") == "saved" for entry in entries[:cut])
        next_document = saved[kept] if entries[cut].get("outcome") == "saved" else b""
        # The kill comes halfway through either the next document or its line in the log.
        in_document = next_document and cut % 2
        out.write_bytes(b"".join(saved[:kept]) + (next_document[:30] if in_document else next_document))
        log_path(out).write_bytes(b"".join(lines[:cut]) + (b"" if in_document else lines[cut][:30]))
        site.requests.clear()
        result = run(out, search=search, depth=1)
        assert (result.documents, result.duplicates, texts(out)) == (3, 0, ["Four", "One", "Three"])
        logged = {entry.get("url", "").removeprefix(site.url) for entry in entries[:cut]}
        assert sorted(site.pages) == sorted(everything - logged)


def test_failures_are_tried_again_only_when_asked(serve, out):
    site = serve({"/a": reply("", status=500), "/b": page("B")})
    urls = [site.url + "/a", site.url + "/b"]
    assert run(out, *urls).unread == 1
    assert site.pages.count("/a") == 3
    site.routes["/a"] = page("A")
    site.requests.clear()
    assert (run(out, *urls).unread, site.paths) == (1, [])
    assert (run(out, *urls, retry_failed=True).unread, site.pages) == (0, ["/a"])


def test_other_files_are_never_written_over(serve, out):
    site = serve({"/": page("Home")})
    out.parent.mkdir()
    out.write_text("Mine")
    with pytest.raises(InputError, match="no collection to resume"):
        run(out, site.url)
    log_path(out).write_text("Also mine")
    with pytest.raises(InputError, match="not a log"):
        run(out, site.url)
    assert (out.read_text(), log_path(out).read_text(), site.requests) == ("Mine", "Also mine", [])


def test_a_collection_has_one_writer_and_one_set_of_settings(serve, out):
    site = serve({"/": page("Home")})
    run(out, site.url)
    with open_journal(out), pytest.raises(InputError, match="Another collection"):
        run(out, site.url)
    with pytest.raises(InputError, match="begun with --depth 0"):
        run(out, site.url, depth=1)
    with pytest.raises(InputError, match=r"begun without --all-text\."):
        run(out, site.url, read=ReadOptions(all_text=True))
    out.unlink()
    with pytest.raises(InputError, match="Put that back"):
        run(out, site.url)


def test_in_an_event_loop(serve, out):
    site = serve({"/": page("Home")})

    async def notebook():
        with pytest.raises(InputError, match="collect_async"):
            run(out, site.url)
        return await collect_async([site.url], out=out, options=QUICK)

    assert asyncio.run(notebook()).documents == 1
