"""Read the identifiers in chunks: runs of characters without white space.

Polars's patterns cannot look around a match. So each kind takes the longest run that could hold one, with the signs
around it, and keeps the runs that are well formed as a whole. Every function returns `MENTIONS`.
"""

from collections.abc import Callable

import polars as pl

from termweave.service.text.addresses import ipv6_spellings
from termweave.service.text.defanging import DEFANGED_DOT
from termweave.service.text.extraction import domains
from termweave.service.text.extraction.kinds import IdentifierKind
from termweave.service.text.extraction.wallets import WALLET, wallet
from termweave.service.text.identifiers import IPV6, undo_defanging, unescape
from termweave.service.text.spellings import fold
from termweave.service.text.tokenise import UNSPACED, is_encoded

MENTIONS = pl.Schema({"chunk": pl.UInt32, "text": pl.String, "kind": pl.String, "certain": pl.Boolean})
"""A mention that is not `certain` counts only where the same identifier has one that is."""

_W = rf"[\w--{UNSPACED}--\p{{Hangul}}]"
_NAME = rf"{_W}+(?:(?:-+|\.){_W}+)*"
_IN_PATH = rf"[{_W}.~!$&+,;=:@/?#%-]"
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}*\))*"
_URL = rf"(?i:https?|s?ftps?|wss?|tcp|udp|ircs?|ldaps?|smb|ssh|git|gopher|telnet)://{_PATH}"
_URL_PARTS = r"^(?<scheme>[^:/]+://)?(?<user>[^/?#]*@)?(?<host>[^/?#:,;]*[^/?#:,;.])(?<rest>.*)$"
_TRACKING = r"(?:[?&](?:amp;)?(?:utm_\w+|[fg]b?clid|[dy]clid|msclkid|igshid|igsh|mc_[ce]id|ref_src|_ga)=[^&#]*)+$"
_LONGEST_URL = 2_000
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"
_VALID_IPV4 = rf"^(?:{_OCTET}\.){{3}}{_OCTET}$"
_LIKE_A_VERSION = r"^[0-9]\.(?:0\.[0-9]|[0-9]\.0)\."
_DIGEST = "^(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{96}|[0-9a-f]{128})$"
"""MD5, SHA-1, SHA-256, SHA-384 and SHA-512."""
_SIGNS_OF_CODE = r"&$%=<>\\^`{}+@#"
_NOT_A_NAME = (
    r"^#(?:include|define|undef|ifn?def|if|elif|else|endif|pragma|import|region|endregion|[0-9a-f]{6}|fff|_.*)$"
    r"|^@(?:echo|param|returns?|throws|override|media|import|property|interface|end)$"
)
"""Directives of programming languages, colours, and anchors."""


def read_chunks(written: pl.Series) -> pl.DataFrame:
    """Return the `MENTIONS` in some chunks.

    >>> read_chunks(pl.Series(["(hxxps://Shop[.]example.org/A),"])).filter("certain")["text"].to_list()
    ['https://shop.example.org/A', 'shop.example.org']
    """
    chunks = pl.DataFrame({"text": undo_defanging(written), "defanged": written.str.contains(DEFANGED_DOT)})
    chunks = chunks.with_row_index("chunk")
    links = _runs(chunks, _URL)
    rest = chunks.with_columns(pl.col("text").str.replace_all(_URL, " ")).filter(pl.col("text") != " ")
    prose = rest.filter(~(is_encoded(rest["text"]) | _is_scrap(rest["text"])) | pl.col("defanged"))
    tails = links.with_columns(text=unescape(links["text"].str.replace(r"^[^/]*//[^/?#]*", "")))
    mentions = [
        _urls(links),
        _emails(prose),
        _bare_names(prose),
        _signed(prose),
        _ipv6(prose),
        _codes(rest),
        _codes(tails).with_columns(certain=pl.col("kind") != "hash"),  # Sites name their pages by hashes too.
        pl.concat([_emails(tails), _bare_names(tails)]).with_columns(certain=False),
    ]
    return pl.concat(mentions)


def _is_scrap(chunks: pl.Series) -> pl.Series:
    """Tell which chunks are short pieces of uuencoded data: capitals and digits among rare signs."""
    has_rare_signs = chunks.str.contains(r"[$%&*+;<=>\\^`].*[$%&*+\\^`]|[$%&\\^`].*[@#]|[@#].*[$%&\\^`]")
    return has_rare_signs & ~chunks.str.contains(r"[^!-`]")


def _runs(chunks: pl.DataFrame, pattern: str) -> pl.DataFrame:
    runs = chunks.with_columns(pl.col("text").str.extract_all(pattern))
    return runs.explode("text", empty_as_null=False, keep_nulls=False)


def _mentions(rows: pl.DataFrame, kind: IdentifierKind, certain: pl.Expr | bool = True) -> pl.DataFrame:
    mentions = rows.with_columns(kind=pl.lit(kind), certain=certain).select(MENTIONS.names())
    return mentions.drop_nulls("text").cast(MENTIONS)


def _each(rows: pl.DataFrame, normalise: Callable[[str], str | None]) -> pl.DataFrame:
    """Put each text in its normal form, or null. Only the few that have the right shape come this far."""
    return rows.with_columns(text=pl.Series(list(map(normalise, rows["text"])), dtype=pl.String))


def _hosts(rows: pl.DataFrame, certain: pl.Expr | bool = True) -> pl.DataFrame:
    """Take each `host` as an IPv4 address, or else as a domain without its `www`."""
    addresses = rows.filter(pl.col("host").str.contains(_VALID_IPV4)).with_columns(text="host")
    names = rows.filter(domains.is_domain(rows["host"]))
    names = names.with_columns(text=pl.col("host").str.replace(r"^www\.(.+\..+)", "${1}"))
    return pl.concat([_mentions(addresses, "ip", certain), _mentions(names, "domain", certain)])


def _urls(links: pl.DataFrame, certain: pl.Expr | bool = True) -> pl.DataFrame:
    """Only the end of a URL is trimmed, so that a search for what is left finds every spelling of it."""
    trimmed = pl.col("text").str.replace(r"[^\w)=]+$", "").str.replace(_TRACKING, "").str.strip_chars_end("/")
    parts = links.with_columns(parts=trimmed.str.extract_groups(_URL_PARTS)).unnest("parts")
    parts = parts.with_columns(host=domains.in_ascii(parts["host"]))
    text = pl.concat_str(pl.col("scheme").str.to_lowercase(), "user", "host", "rest", ignore_nulls=True)
    urls = parts.with_columns(text=text).filter(
        pl.col("host").str.contains(r"^[\w-]+(?:\.[\w-]+)+$"),
        pl.col("scheme").is_not_null() | (pl.col("rest") != ""),
        pl.col("text").str.len_chars() <= _LONGEST_URL,
    )
    return pl.concat([_mentions(urls, "url", certain), _hosts(parts, certain)])


def _emails(chunks: pl.DataFrame) -> pl.DataFrame:
    runs = _runs(chunks, rf"@?{_W}(?:{_W}|[.+-])*@{_NAME}").filter(~pl.col("text").str.starts_with("@"))
    mailbox = runs["text"].str.extract(r"^(?:.*[.+-]{2})?(.+)@")  # An ellipsis or a dash ends the prose before it.
    runs = runs.with_columns(mailbox=fold(mailbox), host=domains.in_ascii(runs["text"].str.extract("@(.+)")))
    runs = runs.filter(domains.is_domain(runs["host"]), pl.col("mailbox").str.contains(r"^\w"))
    return _mentions(runs.with_columns(text=pl.format("{}@{}", "mailbox", "host")), "email")


def _bare_names(chunks: pl.DataFrame) -> pl.DataFrame:
    """Read the domains and IPv4 addresses that have no scheme, each with the path that may follow it."""
    runs = _runs(chunks.filter(pl.col("text").str.contains(r"\w\.\w")), rf"[@/\\$%]?{_NAME}(?:[@(]|/{_PATH})?")
    pattern = r"^(?<before>[@/\\$%]?)(?<name>[^@(/]+)(?<after>.*)$"
    runs = runs.with_columns(parts=pl.col("text").str.extract_groups(pattern)).unnest("parts")
    runs = runs.filter(pl.col("name").str.contains(".", literal=True), pl.col("after") != "@")
    name, before, after = pl.col("name"), pl.col("before"), pl.col("after")

    # After a plain dot, a capitalised word starts a sentence.
    is_name = pl.col("defanged") | (before == "@") | name.str.contains(r"\.(?:Com|Org|Edu|Gov)$")
    runs = runs.with_columns(kept=pl.when(is_name).then(name).otherwise(name.str.replace(r"\.\p{Lu}\p{Ll}*$", "")))
    runs = runs.with_columns(host=domains.in_ascii(runs["kept"]))
    has_path = after.str.contains(r"^/\w") & (pl.col("kept") == name)
    is_code = before.is_in(["\\", "$", "%"]) | (after == "(") | name.str.contains(r"_|^[^.]+\.NET$")
    is_plain = pl.lit(domains.is_plainly_domain(runs["host"])) | (has_path & ~domains.is_file_name(runs["host"]))
    is_plain |= name.str.contains(_VALID_IPV4) & ~name.str.contains(_LIKE_A_VERSION)
    is_marked = pl.col("defanged") | pl.col("host").str.starts_with("www.") | (before == "@")
    runs = runs.with_columns(sure=is_marked | (is_plain & ~is_code), linked=has_path & domains.is_domain(runs["host"]))

    links = runs.filter("linked").select("chunk", "sure", text=name + after)
    return pl.concat([_urls(links, pl.col("sure")), _hosts(runs.filter(~pl.col("linked")), pl.col("sure"))])


def _signed(chunks: pl.DataFrame) -> pl.DataFrame:
    """Read handles and hashtags."""
    chunks = chunks.filter(pl.col("text").str.contains("[@#]"))
    before, after = rf"(?:{_W}|[{_SIGNS_OF_CODE}])?", r"[$%=\\^`{}+]?"
    runs = _runs(chunks, rf"{before}(?:#\w+|@\w+(?:[-.]\w+)*(?:@{_NAME})?){after}")
    text = pl.col("text")
    runs = runs.filter(~text.str.contains(r"^@[^@]*\.\p{Lu}[^@]*$"))
    runs = runs.with_columns(text=fold(runs["text"]))
    runs = runs.filter(text.str.contains(r"^.(?:[\p{L}_]\w|\w*\p{L}{3})"), ~text.str.contains(_NOT_A_NAME))
    handles = runs.filter(text.str.contains(r"^@[\w-]+(?:(?:\.[\w-]+)*\.\p{L}\w+|@[\w.-]+\.\w+)?$"))
    handles = handles.filter(~domains.is_domain(handles["text"].str.slice(1)))
    return pl.concat([_mentions(handles, "handle"), _mentions(runs.filter(text.str.contains(r"^#\w+$")), "hashtag")])


def _ipv6(chunks: pl.DataFrame) -> pl.DataFrame:
    text = pl.col("text")
    runs = _runs(chunks.filter(text.str.contains(":.*:")), rf"{_W}+(?::+{_W}+)+(?:\.[0-9])?")
    # With no group of three or four digits, it is a time, a fingerprint or a name in C++.
    runs = runs.with_columns(text.str.to_lowercase()).filter(
        text.str.contains(f"^(?:{IPV6})$"), text.str.contains("[0-9]"), text.str.contains("^[^:]{3}")
    )
    return _mentions(_each(runs, _normal_ipv6), "ip")


def _normal_ipv6(written: str) -> str | None:
    """A spelling that search would not try stays as it is written."""
    spellings = ipv6_spellings(written)
    if not spellings:
        return None
    return spellings[0] if written in spellings else written


def _codes(chunks: pl.DataFrame) -> pl.DataFrame:
    """Read CVE ids, hashes and wallets."""
    text = pl.col("text")
    cves = _runs(chunks, r"(?i-u)[a-z0-9]?cve(?u:[-‐‑–_])[0-9]{4}(?u:[-‐‑–_])[0-9]{4,}[a-z]?")
    cves = cves.with_columns(text.str.to_uppercase().str.replace_all("[‐‑–_]", "-"))
    runs = _runs(chunks, "[0-9a-zA-Z]{25,}")
    hashes = runs.with_columns(text.str.to_lowercase())
    hashes = hashes.filter(text.str.contains(_DIGEST), text.str.contains("[a-f]"), text.str.contains("[0-9]"))
    wallets = _each(runs.filter(text.str.contains(f"^(?:{WALLET})$")), wallet)
    cves = cves.filter(text.str.contains("^CVE-(?:1999|20..)-[0-9]{4,7}$"))
    return pl.concat([_mentions(cves, "cve"), _mentions(hashes, "hash"), _mentions(wallets, "wallet")])
