"""Which names are domains. `setup.py`, `libc.so` and `the end.it was` all end in a top-level domain too."""

import base64
import hashlib
import re
from functools import cache

import polars as pl
from publicsuffixlist import PublicSuffixList

from termweave.service.text.addresses import ascii_host

_UNLISTED = ("example", "test", "invalid", "i2p", "bit")
"""Top-level names outside the public suffix list: those kept for examples, and those of other networks."""
_FILE_ENDINGS = "ac|am|bz|cc|cf|gs|in|la|md|mk|ml|mm|mo|ms|pf|pl|pm|ps|py|rs|sb|sc|sh|sl|so|st|sv|tf|zip|mov|cab|java"
_SHORT_WORDS = "ad|al|as|at|be|by|do|es|et|id|im|is|it|me|mr|mt|my|na|no|re|rt|se|si|to|us"
_GENERIC = "com|org|net|edu|gov|mil|info|biz|xyz|top|icu|club|online|site|shop|onion|i2p|example|xn--.+"
_CODE = r"^(?:com|org|net|java|javax|android|system|self|this|alt|comp|misc|rec|sci|soc|talk)\."
"""Packages, attributes and newsgroups, whose first part is the widest."""
_PROGRAMS = r"^(?:asp|ado|vb|dot)\.net$|^(?:command|win|edit|format|mode|more|mouse|chcp|tree)\.com$"
_HOST = r"^(?:[a-z0-9_][a-z0-9_-]{0,62}\.)+[a-z][a-z0-9-]+$"
_LONGEST = 253
_ONION = re.compile(r"(?:^|\.)([a-z0-9]{56})\.onion$")


def in_ascii(hosts: pl.Series) -> pl.Series:
    """Lower the case of hosts, and write the international ones by IDNA. One that IDNA forbids is null."""
    hosts = hosts.str.to_lowercase()
    foreign = hosts.filter(hosts.str.len_bytes() != hosts.str.len_chars()).unique()
    return hosts.replace(foreign, pl.Series(list(map(ascii_host, foreign)), dtype=pl.String))


def is_domain(hosts: pl.Series) -> pl.Series:
    """Tell which hosts, `in_ascii`, are well formed under a top-level domain that exists."""
    endings = hosts.str.extract(r"\.([^.]+)$")
    known = [ending for ending in endings.drop_nulls().unique() if _suffixes().publicsuffix(f"a.{ending}")]
    mistyped = [host for host in hosts.filter(endings == "onion").unique() if not _passes_onion_check(host)]
    is_formed = hosts.str.contains(_HOST) & (hosts.str.len_bytes() <= _LONGEST)
    return (is_formed & endings.is_in([*known, *_UNLISTED]) & ~hosts.is_in(mistyped)).fill_null(False)


def is_plainly_domain(hosts: pl.Series) -> pl.Series:
    """Tell which domains could hardly be anything else, even with no scheme, mailbox or defanging to say so."""
    has = hosts.str.contains
    is_file = has(rf"\.(?:{_FILE_ENDINGS})$")
    is_word = has(rf"\.(?:{_SHORT_WORDS})$") & ~has(r"[^.]{2}\.[^.]{2,}\.")
    is_country = has(r"[^.]{2}\.[a-z]{2}$") & ~is_file & ~is_word
    is_coined = has(r"[a-z]-[a-z0-9]+\.[a-z]+$") & ~is_file
    is_usual = has(rf"\.(?:{_GENERIC})$|.\.(?:com?|org|net|edu|gov|ac)\.[a-z]{{2}}$")
    is_suffix = has(r"^(?:co|ac|edu|gov)\.[a-z]{2}$")
    return (is_usual | is_country | is_coined) & ~is_suffix & ~has(f"{_CODE}|{_PROGRAMS}")


def is_file_name(hosts: pl.Series) -> pl.Series:
    """Tell which domains read as well as the name of a file."""
    return hosts.str.contains(rf"\.(?:{_FILE_ENDINGS})$|{_PROGRAMS}")


@cache
def _suffixes() -> PublicSuffixList:
    """The copy of the list that comes with the library. Nothing is fetched."""
    return PublicSuffixList(accept_unknown=False, only_icann=True)


def _passes_onion_check(host: str) -> bool:
    """A version 3 onion address is a key, two bytes of checksum and a version (Tor's rend-spec, "Encoding")."""
    if not (found := _ONION.search(host)):
        return True
    try:
        raw = base64.b32decode(found[1], casefold=True)
    except ValueError:
        return False
    key, checksum, version = raw[:32], raw[32:34], raw[34:]
    return hashlib.sha3_256(b".onion checksum" + key + version).digest().startswith(checksum)
