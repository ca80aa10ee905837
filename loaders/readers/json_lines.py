"""JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

import orjson

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import lines
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.nested import read_values
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Skip


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each line."""
    encoding = json_encoding(file, options)
    yield from read_values(file, lambda: _values(file, encoding), options)


def json_encoding(file: File, options: ReadOptions) -> str:
    """Tell which of the encodings that JSON allows a file has."""
    return options.encoding or json.detect_encoding(file.head(4))


def _lines(file: File, encoding: str) -> Iterator[str | bytes]:
    """Hand UTF-8 to orjson as it is, which saves decoding it twice. Other line ends need the text layer."""
    if encoding != "utf-8" or b"\r" in file.head():
        yield from lines(file, encoding)
        return
    with file.open() as stream:
        while line := stream.readline(limits.DOCUMENT + 1):
            if len(line) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a line")
            if b"\r" in line:
                yield from line.splitlines()
            else:
                yield line


def _values(file: File, encoding: str) -> Iterator[tuple[int, Any] | Skip]:
    for number, line in enumerate(_lines(file, encoding), 1):
        try:
            value: Any = orjson.loads(line)
            # orjson rounds integers past 64 bits, which would merge long ids.
            if type(value) is dict and type(value.get("id")) is float:
                value = json.loads(line)
        except orjson.JSONDecodeError:
            if isinstance(line, bytes):
                line = line.decode(encoding, "replace")
            line = line.strip().removeprefix("\ufeff").removesuffix(",")
            if line in ("", "[", "]") or line.startswith(("//", "```")):
                continue
            try:
                # The standard parser also takes what Python itself writes: NaN, and lone surrogates.
                value = json.loads(line, strict=False)
            except RecursionError:
                yield Skip(file.place.file, number, "Nested too deeply.")
                continue
            except ValueError as error:
                yield Skip(file.place.file, number, f"Not valid JSON: {getattr(error, 'msg', error)}.")
                continue
        yield number, value
