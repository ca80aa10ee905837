"""Tell a file's format from its first bytes and its name."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

from termweave.loaders.readers import limits
from termweave.loaders.readers.files import File, up_to_damage
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.peeking import json_format, peek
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
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a]")
_X_ARCHIVE = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*\[")
WITH_ATTACHMENTS = ("mail", "outlook")
"""The formats whose readers also yield `Attachment`."""


def identify(file: File, options: ReadOptions) -> str:
    """Name the format. Contents overrule a name where they leave no doubt."""
    head = file.head()
    if not head:
        raise NoTextError("The file is empty.")
    if head.startswith(b'{"format":"termweave-collect-log"'):
        raise NoTextError("The log of termweave collect.")
    named = _FORMATS.get(PurePosixPath(file.name).suffix)
    if file.name.endswith(".js") and _X_ARCHIVE.match(peek(head, options)):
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
        from termweave.loaders.readers.text_formats import markup_format

        return markup_format(peek(head, options), named)
    if named not in (None, "plain_text", "json_lines", "json_tree"):
        return named
    text = peek(head, options)
    # Logs and old posts have some control characters, so a name that says text gets more benefit of the doubt.
    if len(_CONTROL.findall(text.rstrip("\0"))) > max(2, len(text) / (15 if named else 50)):
        if named:
            raise UnreadableError("Named as text, but holds binary data. If it is text, give --encoding.")
        raise NoTextError("A binary file of unknown format.")
    if named in ("json_lines", "json_tree"):
        with up_to_damage():
            text = peek(file.head(limits.MB), options)
        return json_format(text, named)
    if file.name.endswith((".md", ".markdown", ".rst")):
        return "plain_text"
    from termweave.loaders.readers.text_formats import text_format

    return text_format(text, file, options, named)


def reader(name: str) -> Callable[[File, ReadOptions], Iterator[Any]]:
    """Give the function that reads a format. It yields each `Item`."""
    function: Callable[[File, ReadOptions], Iterator[Any]] = import_module(f"{__package__}.{name}").read
    return function
