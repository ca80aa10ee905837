"""Web sites on loopback that keep their own log, and the reading of a collection's files."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from termweave.service.collect import CollectOptions, collect

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8
QUICK = CollectOptions(delay=0, timeout=5, max_time=20)


@dataclass
class Request:
    time: float
    peer: str
    method: str
    path: str
    headers: dict


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append(
            Request(time.monotonic(), self.client_address[0], self.command, self.path, dict(self.headers))
        )
        route = site.routes.get(self.path, site.otherwise)
        with suppress(OSError):
            (reply(route) if isinstance(route, str) else route)(self)

    do_POST = do_HEAD = do_GET  # noqa: N815

    def begin(self, status=200, type="text/html; charset=utf-8", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": type, **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`routes` maps a path to HTML, or to a function of the handler."""

    def __init__(self, address, routes, tls=None):
        super().__init__((address, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = routes
        self.otherwise = reply("Not found", status=404)
        self.requests = []
        self.closing = threading.Event()
        self.port = self.socket.getsockname()[1]
        self.host = f"{address}:{self.port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        # HTTPServer's own would look up the address's name.
        self.socket.bind(self.server_address)

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def pages(self):
        return [path for path in self.paths if path != "/robots.txt"]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def reply(body, **head):
    data = body.encode() if isinstance(body, str) else body

    def send(handler):
        handler.begin(Content_Length=len(data), **head)
        handler.wfile.write(data)

    return send


def redirect(location):
    return reply("", status=302, Location=location)


def in_turn(*routes):
    """Answer with each route once, and then always with the last."""
    left = [reply(route) if isinstance(route, str) else route for route in routes]
    return lambda handler: (left.pop(0) if len(left) > 1 else left[0])(handler)


def stall(handler):
    handler.server.closing.wait(10)


def page(text, *links, extra=""):
    anchors = "".join(f'<a href="{link}"></a>' for link in links)
    return f"<!doctype html><html><body><p>{text}</p>{anchors}{extra}</body></html>"


def run(out, *urls, search=None, **options):
    return collect(urls, out=out, search=search, options=replace(QUICK, **options))


def documents(out):
    return [json.loads(line) for line in Path(out).read_bytes().splitlines()]


def texts(out):
    return sorted(document["text"] for document in documents(out))


def log(out):
    return documents(f"{out}.log")


def outcomes(out, site=None):
    """The last outcome of each page, by its path if it is on `site`."""
    entries = (entry for entry in log(out) if entry.get("kind") not in (None, "robots"))
    return {entry["url"].removeprefix(site.url if site else ""): entry["outcome"] for entry in entries}
