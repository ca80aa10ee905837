"""A first look at a file of text."""

import json
import re

from termweave.loaders.readers.options import ReadOptions


def peek(head: bytes, options: ReadOptions) -> str:
    """Decode well enough to see the structure. A few NUL bytes are a sign of a binary file, not of UTF-16."""
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or 3 * head[:30].count(0) > len(head[:30])
    encoding = options.encoding or (json.detect_encoding(head) if wide else "utf-8")
    return re.sub(r"\r\n?", "\n", head.decode(encoding, "replace").removeprefix("\ufeff"))


def json_format(text: str, named: str | None) -> str:
    """Tell JSON Lines from one JSON value, whatever the name says."""
    text = re.sub(r"\A\s*(?:```\w*\s*|//.*\n\s*)?", "", text)
    if text.startswith("[") or re.match(r"\{\s*\n", text):
        return "json_tree"
    return "json_lines" if re.match(r"\{.*\}\s*[\r\n]\s*\{", text) else named or "json_tree"
