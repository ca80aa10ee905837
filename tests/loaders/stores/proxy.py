"""A loopback relay to the test server, which stands in for a firewall or a failing network."""

import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay(socketserver.ThreadingTCPServer):
    """When a client sends the bytes `cut_at`, it closes every connection: for good, or just once if it `recovers`."""

    def __init__(self, uri, *, cut_at=None, recovers=False):
        super().__init__(("127.0.0.1", 0), None)
        self.uri, self.cuts = f"bolt://127.0.0.1:{self.server_address[1]}", 0
        self._target, self._cut_at, self._recovers = urlsplit(uri), cut_at, recovers
        self._forgettings, self._is_closed = 0, False
        threading.Thread(target=self.serve_forever, args=(0.05,)).start()

    def __exit__(self, *_):
        self._is_closed = True
        self.shutdown()
        self.server_close()

    def forget_connections(self):
        """Drop whatever is sent on the connections that are open now, without a word to either end."""
        self._forgettings += 1

    def finish_request(self, client, _):
        if self._recovers or not self.cuts:
            with (
                suppress(OSError),
                socket.create_connection((self._target.hostname, self._target.port)) as server,
            ):
                self._relay(client, server)

    def _relay(self, client, server):
        peer, cuts, forgettings = {client: server, server: client}, self.cuts, self._forgettings
        while not self._is_closed and cuts == self.cuts:
            for sender in select.select(list(peer), [], [], 0.05)[0]:
                data = sender.recv(1 << 16)
                if sender is client and self._cut_at and self._cut_at in data and not self.cuts:
                    self.cuts += 1
                if not data or cuts != self.cuts:
                    return
                if forgettings == self._forgettings:
                    peer[sender].sendall(data)
