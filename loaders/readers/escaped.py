"""HTML and character references inside one field, to plain text."""

import html
import re
from html.entities import html5

from termweave.loaders.readers.records import UnreadableError

_FORMATTING = (
    "a|abbr|b|big|blockquote|br|center|cite|code|dd|del|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|img|ins|kbd|li|"
    "mark|ol|p|pre|q|rp|rt|ruby|s|small|span|strike|strong|sub|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|wbr"
)
# Prose has angle brackets too, as in a ticker symbol <BR> or "wrap it in <p> tags", so few start tags prove anything.
_PROOF = re.compile(
    rf"<(?:/(?P<closed>(?i:{_FORMATTING}|html))>|(?:br ?/?>|BR ?/>|(?<=\S<)BR>|p>)(?! (?:tag|element))|a href=|"
    r"img [^<>]{0,200}src=)"
)
_NO_TAG = re.compile(rf"<(?!/?(?:{_FORMATTING})(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)>)", re.IGNORECASE)
_ALL_MARKUP = re.compile(rf"\s*<(?:!doctype|html|head|body|article|section|style|{_FORMATTING})[\s/>]", re.IGNORECASE)
_SETS_LINES = re.compile(r"<(?:br|p|div|li|tr)[\s/>]", re.IGNORECASE)
# Markdown's ways to show code, the tags that a report quotes as evidence, and markup inside a program's string.
_AS_CODE = re.compile(
    r"```|`[^`\n<]{0,80}<[^`\n]{1,200}`|\n[ \t]*\n(?: {4}|\t)[ \t]*<|<(?i:script|iframe|\?php)\b|(?:src|href)=\\"
)
_REFERENCE = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_HREF = re.compile(r"""<a\s[^<>]{0,500}?href=["']?(https?://[^"'\s<>]+)""", re.IGNORECASE)


def as_plain(text: str) -> str:
    """Give the text that a field shows, if it is written in HTML. Any other text is returned as it is.

    >>> as_plain("Ask <b>Ann</b> <ann@example.org>"), as_plain("caf&eacute;"), as_plain("Write & as &amp; in a <div>")
    ('Ask Ann <ann@example.org>', 'café', 'Write & as &amp; in a <div>')
    """
    if "<" in text and (proof := _PROOF.search(text)):
        if _ALL_MARKUP.match(text) and text.rstrip().endswith(">") and _SETS_LINES.search(text):
            return from_html(text)
        if _AS_CODE.search(text) or _is_stray(proof, text):
            return text
        # Tags among prose: what is not formatting, such as an address in brackets, is part of what the writer said.
        markup = _NO_TAG.sub("&lt;", text)
        return from_html(markup if "<br" in markup.lower() else markup.replace("\n", "<br>"))
    if "&" not in text or not (references := _REFERENCE.findall(text)):
        return text
    is_about_ampersands = " & " in text and set(references) == {"amp"}
    return text if is_about_ampersands or ("<" in text and _AS_CODE.search(text)) else unescape(text)


def _is_stray(proof: re.Match[str], text: str) -> bool:
    """Say whether an end tag closes nothing, and has prose after it."""
    is_opened = f"<{proof['closed']}".lower() in text[: proof.start()].lower()
    return bool(proof["closed"]) and not is_opened and not text.rstrip().endswith(">")


def unescape(text: str) -> str:
    """Replace whole character references. `html.unescape` alone would also take the `&copy` of `?a=1&copy=2`."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def from_html(markup: str) -> str:
    """Give the visible text of a field that is known to be HTML."""
    from termweave.loaders.readers.markup import parse, visible_text

    try:
        return visible_text(parse(f"<body>{markup}"), mark_quotes=True)
    except UnreadableError as error:
        raise UnreadableError(f"A field holds HTML past a limit. {error}") from error


def links(markup: str) -> list[str]:
    """Give the addresses that HTML links to, which its visible text may not show."""
    return list(dict.fromkeys(map(unescape, _HREF.findall(markup))))


def _character(reference: re.Match[str]) -> str:
    return html.unescape(reference[0]) if reference[1][0] == "#" else html5.get(f"{reference[1]};", reference[0])
