"""Bytes to text. The encoding is the user's, or the declared one, or else chardet's choice.

The first of these that applies decides:

1. `--encoding`.
2. A byte order mark.
3. The charset in a mail or HTTP header, as browsers read it. A server's ISO-8859-1 or ASCII is often only a default,
   and does not count.
4. UTF-8, if the text is that but for a few bytes.
5. A page's <meta> tag or an XML declaration, unless much of the text contradicts it.
6. chardet's choice.
"""

import codecs
import io
import logging
from collections.abc import Iterator
from functools import partial
from typing import IO, cast

from termweave.loaders.readers import limits
from termweave.loaders.readers.files import File, too_large, up_to_damage

_SAMPLE = 200_000
_CHUNK = 16_384
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_FOR_BROWSERS = ("utf-16", "iso2022_kr", "hz")
# Text in a legacy encoding seldom has even one valid UTF-8 character for each invalid one.
_GOOD_FOR_EACH_BAD = 4
# A declaration also outweighs one bad byte in a text that is otherwise ASCII.
_SPARED = 2

logger = logging.getLogger("termweave")


def decode(data: bytes, encoding: str | None = None, *, charset: str | None = None) -> str:
    """Decode a whole document. `encoding` is the user's choice, and `charset` what a mail or HTTP header names."""
    if encoding is None and not data.startswith(_BYTE_ORDER_MARKS):
        encoding = declared(charset)
    return data.decode(encoding or _detect(io.BytesIO(data)), "replace").removeprefix("\ufeff")


def declared(charset: str | None) -> str | None:
    """Give the encoding that a browser takes a header's label for, or None if the label says nothing reliable."""
    try:
        "".encode(charset or "ascii")
        name: str | None = codecs.lookup(charset or "ascii").name
    except (LookupError, ValueError):
        name = None
    # Servers and mailers send these two by default, whatever the bytes are.
    if name in ("ascii", "iso8859-1"):
        return None
    from w3lib.encoding import resolve_encoding

    # Mail also uses encodings that browsers refuse, such as UTF-7, and UTF-16 in either byte order.
    return name if name in _NOT_FOR_BROWSERS else resolve_encoding(str(charset)) or name


def encoding_of(file: File, encoding: str | None) -> str:
    """Choose the encoding of a file of many records, and say so if it is a guess among legacy ones."""
    if encoding is None:
        with file.open() as stream:
            encoding = _detect(stream)
        if not encoding.lower().startswith("utf"):
            logger.warning("Reading %s as %s. If its text looks wrong, give --encoding.", file.place.name, encoding)
    return encoding


def lines(file: File, encoding: str) -> Iterator[str]:
    """Stream a file's lines, each ending in "\\n" whatever the file uses."""
    with io.TextIOWrapper(file.open(), encoding, "replace") as text:
        line = text.readline(limits.DOCUMENT + 1).removeprefix("\ufeff")
        while line:
            if len(line) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a line")
            yield line
            line = text.readline(limits.DOCUMENT + 1)


def chunks(file: File, encoding: str) -> Iterator[str]:
    """Stream a file's text in pieces, as soon as they can be had."""
    with file.open() as stream:
        pieces = iter(partial(cast(io.BufferedIOBase, stream).read1, _SAMPLE), b"")
        yield from codecs.iterdecode(pieces, encoding, "replace")


def _detect(stream: IO[bytes]) -> str:
    # The first accent of a large file may come late, so chardet is shown the start, which may declare an encoding,
    # and then only the stretches that are not plain ASCII.
    sample = bytearray()
    plain = True
    with up_to_damage():
        while len(sample) <= _SAMPLE and (chunk := stream.read(_CHUNK) + stream.readline(_SAMPLE)):
            telling = not chunk.isascii() or b"\0" in chunk
            plain &= not telling
            if telling or not sample:
                sample += chunk
    if not sample.startswith(_BYTE_ORDER_MARKS) and b"\0" not in sample[:100]:
        # Text that was saved again as UTF-8 often keeps its old declaration, and the reverse.
        if not sample.isascii() and _damage(sample, "utf-8") <= 0:
            return "utf-8"
        if (own := _own_declaration(sample)) and _damage(sample, own) <= _SPARED:
            return own
    if plain:
        return "utf-8"
    import chardet

    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_SAMPLE, prefer_superset=True)
    return found["encoding"] or "utf-8"


def _own_declaration(start: bytearray) -> str | None:
    """Give the encoding that a page's <meta> tag or an XML declaration names."""
    if not start[:1000].lstrip().startswith(b"<"):
        return None
    from w3lib.encoding import html_body_declared_encoding

    return html_body_declared_encoding(bytes(start))


def _damage(sample: bytearray, encoding: str) -> int:
    """Weigh the bytes that an encoding cannot decode against the characters beyond ASCII that it can.

    Zero or less means a few damaged bytes at most. chardet rules an encoding out for a single one.
    """
    text = sample.decode(encoding, "replace")
    bad = len(text) - len(sample.decode(encoding, "ignore"))
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return _GOOD_FOR_EACH_BAD * bad - good - _SPARED
