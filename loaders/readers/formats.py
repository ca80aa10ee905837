"""Tell a file's format from its first bytes and its name."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import PurePosixPath

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.files import File, up_to_damage
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, NoTextError, UnreadableError

# Each format is read by the module of its name, imported only when a file needs it.
_SUFFIXES = {
    "delimited": ".csv .tsv .tab .psv",
    "json_lines": ".jsonl .ndjson .jl",
    "json_tree": ".json",
    "pages": ".html .htm .xhtml .shtml",
    "mail": ".eml .mbox .mbx .mht .mhtml",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "word": ".docx .docm",
    "pdf": ".pdf",
    "parquet": ".parquet",
    "warc": ".warc .wet",
    "zip": ".zip",
    "tar": ".tar",
    "plain_text": ".txt .text .md .markdown .rst .log",
    "media": ".jpg .jpeg .png .gif .webp .bmp .ico .svg .tif .tiff .heic .avif .tgs .mp3 .mp4 .m4a .mov .avi .mkv "
    ".webm .ogg .opus .wav .woff .woff2 .ttf .otf .eot .css .js .mjs .map .download",
    "unsupported": ".doc .rtf .odt .odp .ppt .pptx .epub .msg .pst .7z .rar .xml .vcf .ics .pem",
}
_FORMATS = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_MAGIC = {
    "gzip": rb"\x1f\x8b\x08",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "xz": rb"\xfd7zXZ\x00",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "pdf": rb"%PDF-\d",
    "parquet": rb"PAR1[\x00-\x1f]",
    "warc": rb"WARC/\d\.\d+\r?\n",
    "tar": rb".{257}ustar(?:\x00|  \x00)",
    "zip": rb"PK\x03\x04|PK\x05\x06",
}
_SIGNATURE = re.compile(b"|".join(b"(?P<%s>%s)" % (name.encode(), magic) for name, magic in _MAGIC.items()), re.DOTALL)
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.DOTALL)
_MBOX = re.compile(r"From \S.*\d\d:\d\d.*\r?\n[\w-]+:")
_HEADERS = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*){3}")
_JSON = re.compile(r'\s*(?:```\w*\s*|//.*\n\s*)?(?:\{\s*["}]|\[\s*(?:\{\s*"|"))')
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a]")
WHATSAPP = re.compile(
    r"[\u200e\u200f]?\[?(?P<date>\d{1,4}[./-]\d{1,2}[./-]\d{2,4}),?\s"
    r"(?P<time>\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[APap]\.?\s?[Mm]\.?)?)(?:\]\s|\s[-–]\s)"
)

logger = logging.getLogger("termweave")


def identify(file: File, options: ReadOptions) -> str:
    """Name the format. Contents overrule a name where they leave no doubt."""
    head = file.head()
    if not head:
        raise NoTextError("The file is empty.")
    if head.startswith(b'{"format":"termweave-collect-log"'):
        raise NoTextError("The log of termweave collect.")
    named = _FORMATS.get(PurePosixPath(file.name).suffix)
    if named == "media":
        raise NoTextError("An image, sound, video, font, style sheet or script.")
    if named == "unsupported":
        raise NoTextError("termweave does not read this format. Save it as text, CSV, HTML, PDF or .docx.")
    if (signature := _SIGNATURE.match(head)) and not (signature.lastgroup == "zip" and named in ("excel", "word")):
        return str(signature.lastgroup)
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


def reader(name: str) -> Callable[[File, ReadOptions], Iterator[Item]]:
    """Give the function that reads a format."""
    function: Callable[[File, ReadOptions], Iterator[Item]] = import_module(f"{__package__}.{name}").read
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
    if _MBOX.match(text):
        return "mail"
    if WHATSAPP.match(text.lstrip()) and (re.search(r"whatsapp|_chat\.txt", file.name) or _is_chat(text)):
        return "whatsapp"
    if re.match(r"whatsapp chat|_chat\.txt", file.name):
        logger.warning("%s is not in a WhatsApp layout that termweave knows, so it is one document.", file.place.name)
    if _HTML.match(text):
        return "pages"
    if named is None and _HEADERS.match(text) and re.search(r"^From:", text, re.MULTILINE | re.IGNORECASE):
        return "mail"
    if _JSON.match(text) and (named is None or _json_format(text, None) == "json_lines"):
        return _json_format(text, None)
    return "delimited" if _is_table(text, options, named) else "plain_text"


def _is_chat(text: str) -> bool:
    """Tell a chat from notes that start with a time: most stamped lines name a speaker."""
    stamped = [line[stamp.end() :] for line in text.splitlines() if (stamp := WHATSAPP.match(line))]
    return 2 * sum(re.match(r"[^:]{1,60}:\s", line) is not None for line in stamped) >= len(stamped)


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
