"""The several ways to write one address: an international domain name, or an IPv6 address."""

import re
from contextlib import suppress
from ipaddress import IPv6Address

from termweave.service.text.identifiers import IPV6

_HOST_IN = re.compile(r"(?P<before>[a-z0-9]+://|[^\s/@]+@)?(?P<host>[^\s/:?#@]+\.[^\s/:?#@]+)(?P<after>[/:?#]\S*)?")


def ascii_host(host: str) -> str | None:
    """Return a lower-case host as DNS holds it, which shows up look-alike letters, or None if it is no name.

    >>> ascii_host("bücher.example")
    'xn--bcher-kva.example'
    """
    import idna

    try:
        return host if host.isascii() else idna.encode(host).decode()
    except UnicodeError:
        return None


def ipv6_spellings(written: str) -> list[str]:
    """Return the usual ways to write an IPv6 address, that of RFC 5952 first; none if it is no address.

    >>> ipv6_spellings("2001:db8::1")[:3]
    ['2001:db8::1', '2001:db8:0:0:0:0:0:1', '2001:0db8::0001']
    """
    try:
        address = IPv6Address(written)
    except ValueError:
        return []
    if address.ipv4_mapped:  # Python's versions write these differently.
        return [written]
    unpadded = ":".join(group.lstrip("0") or "0" for group in address.exploded.split(":"))
    padded = ":".join(group and group.zfill(4) for group in address.compressed.split(":"))
    spellings = dict.fromkeys([address.compressed, unpadded, padded, address.exploded])
    return [spelling for spelling in spellings if re.fullmatch(IPV6, spelling)]


def other_spellings(phrase: str) -> list[str]:
    """Return the other ways to write a lower-case, refanged phrase that is one address.

    >>> other_spellings("https://xn--bcher-kva.example/a")
    ['https://bücher.example/a']
    """
    if re.fullmatch(IPV6, phrase):
        return [spelling for spelling in ipv6_spellings(phrase) if spelling != phrase]
    parts = _HOST_IN.fullmatch(phrase)
    if not parts or (parts["host"].isascii() and "xn--" not in parts["host"]):
        return []
    import idna

    hosts = [ascii_host(parts["host"])]
    with suppress(UnicodeError):
        hosts.append(idna.decode(parts["host"]))
    others = [host for host in hosts if host and host != parts["host"]]
    return [f"{parts['before'] or ''}{host}{parts['after'] or ''}" for host in others]
