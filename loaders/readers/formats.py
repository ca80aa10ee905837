"""Tell a file's format from its first bytes and its name."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

from termweave.loaders.readers import irc, limits, whatsapp
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.files import File, up_to_damage
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import MEDIA, NoTextError, UnreadableError

# Each format is read by the module of its name, imported only when a file needs it.
_SUFFIXES = {
    "delimited": ".csv .tsv .tab .psv",
    "json_lines": ".jsonl .ndjson .jl",
    "json_tree": ".json",
    "pages": ".html .htm .xhtml .shtml",
    "mail": ".eml .mbox .mbx .emlx .mht .mhtml",
    "outlook": ".msg .oft",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "word": ".docx .docm",
    "slides": ".pptx .pptm .ppsx",
    "open_document": ".odt .ott .odp .otp",
    "epub": ".epub",
    "rtf": ".rtf",
    "xml_records": ".xml",
    "feeds": ".rss .atom",
    "references": ".ris .ciw",
    "bibtex": ".bib .bibtex",
    "subtitles": ".srt .vtt .sbv .ass .ssa",
    "irc": ".weechatlog",
    "pdf": ".pdf",
    "parquet": ".parquet",
    "warc": ".warc .wet",
    "zip": ".zip",
    "tar": ".tar",
    "plain_text": ".txt .text .md .markdown .rst .log",
    "media": ".jpg .jpeg .png .gif .webp .bmp .ico .svg .tif .tiff .heic .avif .tgs .mp3 .mp4 .m4a .mov .avi .mkv "
    ".webm .ogg .opus .wav .woff .woff2 .ttf .otf .eot .css .js .mjs .map .download",
    "unsupported": ".doc .ppt .pst .ost .7z .rar .vcf .ics .pem",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_MAGIC = {
    "gzip": rb"\x1f\x8b\x08",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "xz": rb"\xfd7zXZ\x00",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "pdf": rb"%PDF-\d",
    "parquet": rb"PAR1[\x00-\x1f]",
    "sqlite": rb"SQLite format 3\x00",
    "outlook": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "warc": rb"WARC/\d\.\d+\r?\n",
    "tar": rb".{257}ustar(?:\x00|  \x00)",
    "zip": rb"PK\x03\x04|PK\x05\x06",
}
# These are kept in a zip file or, when old or encrypted, in the same container as an Outlook message.
_PACKAGED = ("excel", "word", "slides", "open_document", "epub")
_SIGNATURE = re.compile(b"|".join(b"(?P<%s>%s)" % (name.encode(), magic) for name, magic in _MAGIC.items()), re.DOTALL)
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.DOTALL)
_MBOX = re.compile(r"From \S.*\d\d:\d\d.*\r?\n[\w-]+:")
_HEADERS = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*){3}")
_JSON = re.compile(r'\s*(?:```\w*\s*|//.*\n\s*)?(?:\{\s*["}]|\[\s*(?:\{\s*"|"))')
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a]")
_X_ARCHIVE = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*\[")
_TELEGRAM = re.compile(r'<div class="page_wrap">\s*<div class="page_header">')
_XML = re.compile(r"\s*<\?xml\s")
_FEED = re.compile(
    r"\s*(?:<[?!](?:--.*?--|[^\[>]*(?:\[.*?\]\s*)?)>\s*)*+<(?:rss|feed|atom:feed|rdf:RDF[^>]*purl\.org/rss)\b",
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
WITH_ATTACHMENTS = ("mail", "outlook")
"""The formats whose readers also yield `Attachment`."""

logger = logging.getLogger("termweave")


def identify(file: File, options: ReadOptions) -> str:
    """Name the format. Contents overrule a name where they leave no doubt."""
    head = file.head()
    if not head:
        raise NoTextError("The file is empty.")
    if head.startswith(b'{"format":"termweave-collect-log"'):
        raise NoTextError("The log of termweave collect.")
    named = _FORMATS.get(PurePosixPath(file.name).suffix)
    if file.name.endswith(".js") and _X_ARCHIVE.match(_peek(head, options)):
        return "json_tree"
    if named == "media":
        raise NoTextError(MEDIA)
    if re.match(r"dovecot[.-]|courierimap|\.uidvalidity$|\.mh_sequences$", file.name):
        raise NoTextError("A mail program's index.")
    if file.name.endswith(".doc") and head.startswith(b"{\\rtf"):
        return "rtf"
    if named == "unsupported":
        raise NoTextError("termweave does not read this format. Save it as text, CSV, HTML, PDF or .docx.")
    if (signature := _SIGNATURE.match(head)) and not (signature.lastgroup in ("zip", "outlook") and named in _PACKAGED):
        return str(signature.lastgroup)
    if named == "outlook":  # Other programs give this suffix to ordinary mail and to text.
        named = None
    if named in ("pages", "xml_records", "feeds"):
        return _markup_format(_peek(head, options), named)
    if named not in (None, "plain_text", "json_lines", "json_tree"):
        return named
    text = _peek(head, options)
    # Logs and old posts have some control characters, so a name that says text gets more benefit of the doubt.
    if len(_CONTROL.findall(text.rstrip("\0"))) > max(2, len(text) / (15 if named else 50)):
        if named:
            raise UnreadableError("Named as text, but holds binary data. If it is text, give --encoding.")
        raise NoTextError("A binary file of unknown format.")
    if named in ("json_lines", "json_tree"):
        with up_to_damage():
            text = _peek(file.head(limits.MB), options)
        return _json_format(text, named)
    if file.name.endswith((".md", ".markdown", ".rst")):
        return "plain_text"
    return _text_format(text, file, options, named)


def reader(name: str) -> Callable[[File, ReadOptions], Iterator[Any]]:
    """Give the function that reads a format. It yields each `Item`."""
    function: Callable[[File, ReadOptions], Iterator[Any]] = import_module(f"{__package__}.{name}").read
    return function


def _peek(head: bytes, options: ReadOptions) -> str:
    """Decode well enough to see the structure. A few NUL bytes are a sign of a binary file, not of UTF-16."""
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or 3 * head[:30].count(0) > len(head[:30])
    encoding = options.encoding or (json.detect_encoding(head) if wide else "utf-8")
    return re.sub(r"\r\n?", "\n", head.decode(encoding, "replace").removeprefix("\ufeff"))


def _json_format(text: str, named: str | None) -> str:
    """Tell JSON Lines from one JSON value, whatever the name says."""
    text = re.sub(r"\A\s*(?:```\w*\s*|//.*\n\s*)?", "", text)
    if text.startswith("[") or re.match(r"\{\s*\n", text):
        return "json_tree"
    return "json_lines" if re.match(r"\{.*\}\s*[\r\n]\s*\{", text) else named or "json_tree"


def _text_format(text: str, file: File, options: ReadOptions, named: str | None) -> str:
    if _MBOX.match(text) or _is_message(text, file, options, named):
        return "mail"
    if whatsapp.is_chat(text, file.name):
        return "whatsapp"
    if re.match(r"whatsapp chat|_chat\.txt", file.name):
        logger.warning("%s is not in a WhatsApp layout that termweave knows, so it is one document.", file.place.name)
    if _HTML.match(text) or _XML.match(text) or _FEED.match(text):
        return _markup_format(text, "pages" if _HTML.match(text) else "xml_records")
    if found := next((name for name, start in _BY_FIRST_LINES.items() if start.match(text)), None):
        return found
    if _JSON.match(text) and (
        named is None or re.match(r"\s*\[\s*\{", text) or _json_format(text, None) == "json_lines"
    ):
        return _json_format(text, None)
    if _is_table(text, options, named):
        return "delimited"
    return "irc" if irc.is_log(text) else "plain_text"


def _markup_format(text: str, usual: str) -> str:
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
    headers = _peek(file.head(_MAIL_HEAD), options).partition("\n\n")[0]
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
