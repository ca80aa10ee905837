"""A loopback relay to the test server, whose connections can be cut."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def relay(uri, *, cut_at):
    """The URI of a relay that dies for good when a client sends the bytes `cut_at`."""
    target, cut = urlsplit(uri), threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection((target.hostname, target.port)) as server:
                peer = {self.request: server, server: self.request}
                while not cut.is_set():
                    for sender in select.select(list(peer), [], [], 0.05)[0]:
                        data = sender.recv(1 << 16)
                        if sender is self.request and cut_at in data:
                            cut.set()
                        if not data or cut.is_set():
                            return
                        peer[sender].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.05,)).start()
        try:
            yield f"bolt://127.0.0.1:{listener.server_address[1]}"
        finally:
            cut.set()
            listener.shutdown()
