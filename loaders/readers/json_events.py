"""Stream a JSON file through ijson, mending what exporters get wrong."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import ijson

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import chunks
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.records import UnreadableError

_QUOTE = re.compile(r'(?<!\\)"')
# Python writes these, and JSON forbids them. A bare quote before the colon shows that this is no part of a string.
_NOT_A_NUMBER = re.compile(r'(\w": ?)(?:NaN|-?Infinity)(?=\s*[,}])')
# Telegram Desktop used to write control characters as \x0C. An escaped backslash is matched so as to be passed over.
_BYTE_ESCAPE = re.compile(r"\\\\|\\x([0-9A-Fa-f]{2})")
_TAIL = 64
# A code fence, a comment, or the assignment that makes a script of each file in an X archive.
_PREAMBLE = re.compile(r"\A\s*(?:```\w*\s*|//.*\n|(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=)")


def parse(file: File, encoding: str, function: Callable[..., Iterator[Any]], *prefix: str) -> Iterator[Any]:
    """Yield what one of ijson's functions does."""
    done = 0
    try:
        for found in function(_Utf8(file, encoding), *prefix, multiple_values=True, allow_comments=True):
            yield found
            done += 1
    except ijson.JSONError as error:
        detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        where = f" after record {done:,}, and the rest is not read" if prefix and done else ""
        raise UnreadableError(f"Not valid JSON{where}: {detail.splitlines()[0].rstrip('.')}.") from error


class _Utf8:
    """A file in the form that ijson reads, refusing a value that would not fit in a document."""

    def __init__(self, file: File, encoding: str) -> None:
        self._chunks = chunks(file, encoding)
        self._started = False
        self._tail = ""

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        # The parser scans an unfinished string again with each piece, so a long one is handed over at once.
        pieces: list[str] = []
        length = 0
        while piece := next(self._chunks, ""):
            pieces.append(piece)
            if (length := length + len(piece)) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a JSON value")
            if _QUOTE.search(piece):
                break
        text = self._tail + "".join(pieces)
        if text and not self._started:
            self._started, text = True, _PREAMBLE.sub(" ", text.removeprefix("\ufeff"))
        if "NaN" in text or "Infinity" in text:
            text = _NOT_A_NUMBER.sub(r"\1null", text)
        if "\\x" in text:
            text = _BYTE_ESCAPE.sub(lambda match: f"\\u00{match[1]}" if match[1] else match[0], text)
        # The end is held back, so that a pattern cut in two is whole next time.
        cut = len(text) - _TAIL if len(text) > 2 * _TAIL and pieces else len(text)
        if cut < len(text):
            cut = len(text[:cut].rstrip("\\")) or cut
        text, self._tail = text[:cut], text[cut:]
        return (text if self._tail else re.sub(r"\n```\s*\Z", "\n", text)).encode("utf-8", "replace")
