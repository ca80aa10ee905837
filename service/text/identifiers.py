"""Addresses, handles, hashtags and hashes: how they are written, and where one ends."""

import re
from functools import cache

import polars as pl

from termweave.service.text.defanging import DEFANGED_AT, DEFANGED_DOT
from termweave.service.text.tokenise import EMAIL, TOKEN, URL, cut_words, tokenise
from termweave.service.text.tokens import Tokens

_DOT = rf"(?:\.|{DEFANGED_DOT})"
_CHARACTER = r"[0-9\p{Latin}\p{Cyrillic}]"
_LABEL = rf"{_CHARACTER}+(?:[-_]+{_CHARACTER}+)*"
# After a plain dot, a capitalised word starts a sentence.
_LAST_LABEL = rf"(?:\.(?:[a-z]{{2,}}|[A-Z]{{2,}}|рф){_CHARACTER}*|{DEFANGED_DOT}{_LABEL})(?:\.[0-9]+)*"
_NAME = rf"{_LABEL}(?:(?:\.[0-9a-z]|{DEFANGED_DOT}{_CHARACTER})(?:[-_]*{_CHARACTER})*)*{_LAST_LABEL}"
_MAILBOX = rf"{_CHARACTER}(?:{_CHARACTER}|[_+%-]|{_DOT})*(?:@|{DEFANGED_AT})"
_ADDRESS = rf"{URL}|(?:{_MAILBOX})?{_NAME}|{EMAIL}"
# Only chunks like these are split wrongly by `TOKEN`: a name with a hyphen and a dot, and a defanged address.
_SPLIT_WRONGLY = rf"[a-zA-Z0-9]-[a-zA-Z0-9-]+\.[a-zA-Z0-9]|\.[a-zA-Z0-9]+-+[a-zA-Z0-9]|{DEFANGED_DOT}|{DEFANGED_AT}"
_SPACED = rf" ?(\[(?i:\.|dot)\]|\((?i:dot)\)) ?| ?({DEFANGED_AT}) ?([a-zA-Z0-9-]+{_DOT}[a-zA-Z0-9])"

_PLAIN = {
    **{f"{left}{word}{right}": "." for word in (".", "dot") for left, right in ("[]", "()", "{}")},
    **{f"{left}{word}{right}": "@" for word in ("@", "at") for left, right in ("[]", "()", "{}")},
    "[:]": ":",
    "[://]": "://",
    "[/]": "/",
}
_SCHEMES = {"hxxp:": "http:", "hxxps:": "https:", "fxp:": "ftp:"}
_ESCAPES = {f"%{ord(sign):02x}": sign for sign in " #&./:=?@"}
IPV4 = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
IPV6 = r"(?:[0-9a-f]{1,4}::?){2,7}[0-9a-f]{1,4}|[0-9a-f]{4}::[0-9a-f]{1,4}"

# Chinese, Japanese, Korean and Thai put no space around an identifier.
_W = r"[^\W\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"
_HOST = rf"{_W}+(?:-+{_W}+)*(?:\.{_W}+(?:-+{_W}+)*)*\.(?!\d){_W}{{2,}}"
_END_OF_HOST = rf"(?!{_W}|@{_W}|(?:-+{_W}+)*\.{_W})"
_KINDS = {
    # The kind's own pattern, what may not come before it, and what may not come after.
    "url": (r"[a-z][a-z0-9]+://\S*\w", rf"(?<!{_W})", rf"(?![-.@]?{_W})"),
    "mail": (rf"{_W}(?:{_W}|[.+-])*@{_HOST}", rf"(?<!{_W})(?<!{_W}[.+-])", _END_OF_HOST),
    "at_host": (rf"@{_HOST}", "", _END_OF_HOST),
    "ipv4": (r"\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)", rf"(?<!{_W})(?<!\d\.)", rf"(?!{_W}|\.\d)"),
    "ipv6": (IPV6, r"(?<![0-9a-f]:)", r"(?!:*\w)"),
    "host": (_HOST, rf"(?<!{_W})(?<!{_W}-)", _END_OF_HOST),
    "handle": (r"@\w+(?:-\w+)*", rf"(?<!{_W})", rf"(?![.-]?{_W})"),
    "tag": (r"#(?!\d+\b)\w+|\$[a-z]+\b", rf"(?<!{_W})", r"(?!\w)"),
    "ending": (r"\.[a-z]\w*", "", rf"(?!{_W})"),
    "hash": (r"(?=[a-z]*\d)[a-z0-9]{25,}", r"(?<![a-z0-9])", r"(?![a-z0-9])"),
}
_ANY = rf"(?<!{_W})(?<![.$])(?:{'|'.join(f'(?P<{kind}>{parts[0]})' for kind, parts in _KINDS.items())})"
_compiled = cache(re.compile)  # Not at import: a search for plain words needs none of them.
_HINT = re.compile(r"[.@#$:\[({]|[a-zA-Z0-9]{25}")
_LONGEST = 2_000
"""Characters. A longer phrase is matched by its words alone, since the patterns take quadratic time."""

Identifier = tuple[str, str]
"""A kind, and the text."""


def tokenise_addresses(texts: pl.Series) -> Tokens:
    """As `tokenise`, but a host name or an e-mail address is one token, also with hyphens or defanged.

    >>> tokenise_addresses(pl.Series(["ann [at] my-shop[.]example"])).spellings.to_list()
    ['ann[at]my-shop[.]example']
    """
    return tokenise(close_up(texts), _split)


def close_up(texts: pl.Series) -> pl.Series:
    """Take out the spaces around the defanged signs of an address."""
    rows = texts.str.contains(f"{DEFANGED_DOT}|{DEFANGED_AT}").arg_true()
    if len(rows):
        closed = texts.gather(rows)
        for _ in range(2):  # The dots first, by which an "[at]" is told from one in prose.
            closed = closed.str.replace_all(_SPACED, "${1}${2}${3}")
        texts = texts.clone().scatter(rows, closed)
    return texts


def _split(chunks: pl.Series) -> pl.Series:
    """Set each address apart and put a tab before it, which no chunk holds. One pattern for both steps is slower."""
    spaced = cut_words(chunks)
    rows = spaced.str.contains(_SPLIT_WRONGLY).arg_true()
    if len(rows):
        spaced = spaced.clone().scatter(rows, spaced.gather(rows).str.replace_all(_ADDRESS, " \t${0} "))
    pieces = spaced.str.extract_all(rf"\t\S+|{TOKEN}")
    return pieces.list.eval(pl.element().str.strip_prefix("\t")) if len(rows) else pieces


def refang(words: pl.Series) -> pl.Series:
    """Undo the defanging, and a URL's escapes of punctuation, in lower-case text.

    >>> refang(pl.Series(["hxxps[:]//a[.]example/?to=b%40c(dot)example"])).item()
    'https://a.example/?to=b@c.example'
    """
    return undo_defanging(unescape(words))


def undo_defanging(texts: pl.Series) -> pl.Series:
    """Write addresses as they would be followed, in text of any case."""
    plain = texts.str.replace_many(_PLAIN, ascii_case_insensitive=True)
    return plain.str.replace_many(_SCHEMES, ascii_case_insensitive=True)


def unescape(texts: pl.Series) -> pl.Series:
    """Undo a URL's escapes of punctuation."""
    return texts.str.replace_many(_ESCAPES, ascii_case_insensitive=True)


def may_hold_identifier(phrase: str) -> bool:
    """Turn away most phrases at little cost."""
    return bool(_HINT.search(phrase))


def identifiers_in(phrase: str) -> list[Identifier]:
    """Return the identifiers of a lower-case, refanged phrase.

    >>> identifiers_in("ask @ann about example.org")
    [('handle', '@ann'), ('host', 'example.org')]
    """
    matches = _compiled(_ANY).finditer(phrase) if len(phrase) <= _LONGEST else ()
    found = [(str(match.lastgroup), match[0]) for match in matches]
    return [identifier for identifier in found if holds(phrase, identifier)]  # "libc.so.6" holds no host.


def holds(text: str, identifier: Identifier) -> bool:
    """Tell whether a lower-case, refanged text holds an identifier whole. A host is held by its subdomains too."""
    kind, wanted = identifier
    before, after = map(_compiled, _KINDS[kind][1:])
    start = text.find(wanted)
    while start >= 0 and not (before.match(text, start) and after.match(text, start + len(wanted))):
        start = text.find(wanted, start + 1)
    return start >= 0
