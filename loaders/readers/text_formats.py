"""Tell the formats that are text apart by their first lines."""

import csv
import logging
import re

from termweave.loaders.readers import irc, whatsapp
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.peeking import json_format, peek
from termweave.loaders.readers.records import MEDIA, NoTextError

_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.DOTALL)
_MBOX = re.compile(r"From \S.*\d\d:\d\d.*\r?\n[\w-]+:")
_HEADERS = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*){3}")
_JSON = re.compile(r'\s*(?:```\w*\s*|//.*\n\s*)?(?:\{\s*["}]|\[\s*(?:\{\s*"|"))')
_TELEGRAM = re.compile(r'<div class="page_wrap">\s*<div class="page_header">')
_XML = re.compile(r"\s*<\?xml\s")
_FEED = re.compile(
    r"\s*(?:<[?!](?:--.*?--|[^\[>]*(?:\[.*?\]\s*)?)>\s*)*+"
    r"<(?:rss|(?:atom:)?feed[^>]*/[Aa]tom|rdf:RDF[^>]*purl\.org/rss)\b",
    re.DOTALL,
)
_BY_FIRST_LINES = {
    "rtf": re.compile(r"\s*\{\\rtf"),
    "references": re.compile(
        r"(?:.*\n){0,8}?TY {1,2}- \w+\s*\n[A-Z][A-Z0-9] {1,2}- |\s*(?:FN .*\nVR .*\n)?PT [A-Z]\n[A-Z]{2} "
    ),
    "bibtex": re.compile(r"(?:\s*%.*\n|\s*Scopus\nEXPORT DATE.*\n)*+\s*@[A-Za-z]+\s*\{[^,\n]*,\s*[\w-]+\s*="),
    "subtitles": re.compile(r"\s*(?:WEBVTT\b|\[Script Info\]|\d+ *\n\d+:\d\d:\d\d[,.]\d+ *--> )"),
    "delimited": re.compile(r"PT\tAU\t"),  # Web of Science.
}
# Mail servers put many long headers before From.
_MAIL_HEAD = 100_000
_TRANSPORT = re.compile(r"^(?:Message-ID|MIME-Version|Received|Content-Type):", re.MULTILINE | re.IGNORECASE)

logger = logging.getLogger("termweave")


def text_format(text: str, file: File, options: ReadOptions, named: str | None) -> str:
    """Name the format of a text whose name says no more than `named`."""
    if _MBOX.match(text) or _is_message(text, file, options, named):
        return "mail"
    if whatsapp.is_chat(text, file.name):
        return "whatsapp"
    if re.match(r"whatsapp chat|_chat\.txt", file.name):
        logger.warning("%s is not in a WhatsApp layout that termweave knows, so it is one document.", file.place.name)
    if _HTML.match(text) or _XML.match(text) or _FEED.match(text):
        return markup_format(text, "pages" if _HTML.match(text) else "xml_records")
    if found := next((name for name, start in _BY_FIRST_LINES.items() if start.match(text)), None):
        return found
    if _JSON.match(text) and (
        named is None or re.match(r"\s*\[\s*\{", text) or json_format(text, None) == "json_lines"
    ):
        return json_format(text, None)
    if _is_table(text, options, named):
        return "delimited"
    return "irc" if irc.is_log(text) else "plain_text"


def markup_format(text: str, usual: str) -> str:
    """Name the format of HTML or XML, which is `usual` unless its start says otherwise."""
    if _TELEGRAM.search(text):
        return "telegram_html"
    if _FEED.match(text):
        # WordPress exports a site as RSS, with comments that a feed reader would drop.
        return "xml_records" if "wordpress.org/export/" in text else "feeds"
    if re.search(r"<svg\b", text) and not re.search(r"<html\b", text, re.IGNORECASE) and usual != "pages":
        raise NoTextError(MEDIA)
    return "pages" if _HTML.match(text) else usual


def _is_message(text: str, file: File, options: ReadOptions, named: str | None) -> bool:
    """A text file may be a memo that starts like a mail, so it must also have a header that only programs write."""
    if not _HEADERS.match(text):
        return False
    headers = peek(file.head(_MAIL_HEAD), options).partition("\n\n")[0]
    has_sender = re.search(r"^From:", headers, re.MULTILINE | re.IGNORECASE)
    return bool(has_sender and (named is None or _TRANSPORT.search(headers)))


def _is_table(text: str, options: ReadOptions, named: str | None) -> bool:
    """Say whether text without a table's suffix, as from a pipe or Excel's "Unicode Text", is a table with a header."""
    wanted = plain(options.text_column or "text")
    if named is None and plain(text.partition("\n")[0][:100]) == wanted:
        return True
    for separator in ",\t;|":
        rows = [cells for cells in csv.reader(text.splitlines(keepends=True), delimiter=separator) if cells]
        for start, names in enumerate(rows[:10]):
            # The last row may have been cut short by the end of the sample.
            below = rows[start + 1 : -1] or rows[start + 1 :]
            if len(names) < 2 or not below or any(len(name.split()) > 3 for name in names):
                continue
            even = sum(len(cells) == len(names) for cells in below) / len(below)
            roles = {"text" if plain(name) == wanted else role_of(name) for name in names} - {None}
            # Prose can mention "title, date" too, so a text file needs more to show than a pipe does.
            titled = all(len(" ".join(cells).split()) <= 10 for cells in rows[:start])
            plausible = "text" in roles and titled and even > 0.8 and (len(roles) > 1 or len(below) > 2 or not named)
            if plausible or (named is None and not start and even == 1 < len(below)):
                return True
    return False
