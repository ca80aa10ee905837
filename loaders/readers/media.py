"""Find the images and other media that are written into text, so that they are never stored."""

import re

# With the further lines of a payload that was wrapped to a fixed width.
_DATA_URI = re.compile(
    r"data:[\w.+/=;-]{0,100};base64,[A-Za-z0-9+/%]*+"
    r"(?:(?:\r?\n[A-Za-z0-9+/]{40,}+)++(?:\r?\n[A-Za-z0-9+/]++(?=[=\"')]))?)?=*"
)
_PAYLOAD = re.compile(
    # Any data URI, a drawing, or bytes as Python prints them.
    r"data:[\w.+-]+/[\w.+=;-]+,|<svg\b|(?:\{'bytes': )?b['\"].{0,20}\\x[0-9a-f]{2}|"
    # The Base64 of the first bytes of PNG, JPEG, GIF and RIFF files, however small.
    r"(?:iVBORw0KGg|/9j/|R0lGOD|UklGR)[A-Za-z0-9+/]{20}|"
    # Base64 or hexadecimal that is longer than any hash or wallet address.
    r"(?:\\x)?(?:[A-Za-z0-9+/_-]{40}(?:[A-Za-z0-9+/_-]{0,39}\r?\n)?){7}"
)


def without_media(text: str | None) -> str | None:
    """Drop the Base64 `data:` URIs in a text."""
    return _DATA_URI.sub("", text) if text and ";base64," in text else text


def is_payload(value: str) -> bool:
    """Say whether a cell is an encoded file rather than text."""
    return _PAYLOAD.match(value) is not None
