"""One spelling for each URL, and what can be told from a URL or an address without opening a socket."""

import ipaddress
import re
import socket
from contextlib import suppress

from yarl import URL

from termweave.loaders.collector.references import resolve, split

LONGEST_URL = 8_000

_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
_LOCAL_NAME = re.compile(r"^[^.]+$|\.(?:localhost|localdomain|local|internal|intranet|lan|home|corp|home\.arpa)$")
_NOT_PAGES = (
    "jpg jpeg jpe jfif png apng gif webp avif heic heif jxl bmp ico svg svgz tif tiff psd "
    "mp3 m4a aac flac wav wma ogg oga opus mp4 m4v mov avi mkv webm wmv flv mpg mpeg ogv 3gp m3u8 swf "
    "wasm woff woff2 ttf otf eot pdf rtf doc docx docm xls xlsx xlsm ppt pptx odt ods odp epub "
    "zip rar 7z tar gz tgz bz2 xz zst iso dmg msi bin apk jar deb rpm torrent"
)
_FILE_NAME = re.compile(rf"\.(?:{'|'.join(_NOT_PAGES.split())})(?:;.*)?$", re.IGNORECASE)
# Pages are often named after these, as /wiki/Node.js and /wiki/Cmd.exe are, and none is a way to carry media.
_PROGRAM_NAME = re.compile(r"\.(?:js|mjs|css|exe|dll)(?:;.*)?$", re.IGNORECASE)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
# Older Pythons call most of this reserved block global.
_PROTOCOL_BLOCK = ipaddress.ip_network("192.0.0.0/24")


def normalise(link: str, base: str | None = None) -> str | None:
    """Spell a link as it will be requested, or give None if it is no http(s) URL or holds a login.

    >>> normalise("../B c#top", "HTTP://Example.org.:80/a/b/")
    'http://example.org/a/B%20c'
    """
    if len(link) > LONGEST_URL:
        return None
    try:
        scheme, authority, path, query = resolve(split(link), split(base or ""))
        if scheme not in ("http", "https") or not authority or "@" in authority:
            return None
        site = URL(f"{scheme}://{authority}")
        if site.port == 0:
            return None
        origin = site.with_host(_host(site.raw_host or "")).origin()
    except (ValueError, IndexError):
        return None
    spelt = f"{origin}{path}?{query}" if query else f"{origin}{path}"
    return spelt if len(spelt) <= LONGEST_URL else None


def _host(host: str) -> str:
    host = host.rstrip(".")
    if ":" in host and "%" not in host:
        return str(ipaddress.IPv6Address(host))
    if len(host) > 253 or not _HOST.fullmatch(host):
        raise ValueError(host)
    # Resolvers, a proxy's too, read 0x7f.1 and 2130706433 as addresses.
    with suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(host))
    return host


def host_of(url: str) -> str:
    """Give the host of a normalised URL."""
    return URL(url, encoded=True).raw_host or ""


def origin_of(url: str) -> str:
    """Give the scheme, host and port of a normalised URL."""
    return url[: url.index("/", len("https://"))]


def is_onion(host: str) -> bool:
    """Say whether only Tor may be told this name (RFC 7686)."""
    return host.rpartition(".")[2] == "onion"


def is_local(host: str) -> bool:
    """Say whether a host is an address outside the public internet, or a name that only a local network knows."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return _LOCAL_NAME.search(host) is not None
    if isinstance(address, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else address.sixtofour
        if carried:
            return is_local(str(carried))
        return address not in _GLOBAL_UNICAST or not address.is_global
    return not address.is_global or address.is_multicast or address in _PROTOCOL_BLOCK


def names_a_file(url: str, *, in_query: bool) -> bool:
    """Say whether a URL ends in the name of an image, archive, attachment or the like."""
    parsed = URL(url, encoded=True)
    return any(_FILE_NAME.search(part) for part in (parsed.path, *(parsed.query.values() if in_query else ())))


def names_a_program(url: str) -> bool:
    """Say whether a URL's path ends like a script or program, so that only its response can tell if it is a page."""
    return _PROGRAM_NAME.search(URL(url, encoded=True).path) is not None
