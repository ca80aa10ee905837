import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from collector.sites import Site


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Stands in for DNS, so that no name leaves the test. `asked` lists the look-ups."""

    class Names(dict):
        asked: list

    table = Names()
    table.asked = []

    def getaddrinfo(host, port, *_, **__):
        if not re.fullmatch(r"127(\.\d+){3}", host):
            table.asked.append(host)
            if host not in table:
                raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (table.get(host, host), port))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    return table


@pytest.fixture
def out(tmp_path):
    return tmp_path / "collection" / "pages.jsonl"


@pytest.fixture
def serve():
    """Start a site, each on a loopback address of its own unless one is given."""
    sites = []

    def start(routes, address=None, **options):
        sites.append(Site(address or f"127.0.1.{len(sites) + 1}", routes, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


class Socks:
    """microsocks, which resolves names from a hosts file of its own and connects to sites from EXIT."""

    EXIT = "127.0.9.9"

    def __init__(self, folder, hosts, arguments):
        (folder / "hosts").write_text("".join(f"{address} {name}\n" for name, address in hosts.items()))
        with socket.socket() as free:
            free.bind(("127.0.9.1", 0))
            self.port = free.getsockname()[1]
        self.url = f"socks5h://127.0.9.1:{self.port}"
        self._log = folder / "socks.log"
        command = ["microsocks", "-i", "127.0.9.1", "-p", str(self.port), "-b", self.EXIT, *arguments]
        wrapper = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTS": str(folder / "hosts")}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, env=os.environ | wrapper, stderr=log)

    def wait(self):
        for _ in range(500):
            with suppress(OSError), socket.create_connection(("127.0.9.1", self.port)):
                break
            time.sleep(0.01)
        # Without the wrapper, the made-up names would go to the machine's real resolver.
        if "libnss_wrapper" not in Path(f"/proc/{self.process.pid}/maps").read_text():
            missing("libnss-wrapper")

    @property
    def connections(self):
        return re.findall(r"connected to (\S+)", self._log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()


def missing(package):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"Needs the Debian package {package}.")


@pytest.fixture
def socks(tmp_path):
    if not shutil.which("microsocks"):
        missing("microsocks")
    servers = []

    def start(hosts, *arguments):
        servers.append(Socks(tmp_path, hosts, arguments))
        servers[-1].wait()
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
