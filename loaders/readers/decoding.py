"""Bytes to text. chardet chooses the encoding unless the user has."""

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

logger = logging.getLogger("termweave")


def decode(data: bytes, encoding: str | None = None) -> str:
    """Decode a whole document."""
    return data.decode(encoding or _detect(io.BytesIO(data)), "replace").removeprefix("\ufeff")


def declared(charset: str | None) -> str | None:
    """Give the encoding that a mail or HTTP header names, or None if the name says nothing reliable."""
    try:
        "".encode(charset or "ascii")
        name = codecs.lookup(charset or "ascii").name
    except (LookupError, ValueError):
        return None
    # Servers and mailers send these two by default, whatever the bytes are.
    return None if name in ("ascii", "iso8859-1") else name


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
    if plain:
        return "utf-8"
    import chardet

    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_SAMPLE, prefer_superset=True)
    return found["encoding"] or "utf-8"
