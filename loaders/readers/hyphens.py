"""Tell a hyphen that only broke a word over two lines of a PDF from one that belongs to the word."""

import re

BREAK = "\ufffe"
"""What PDFium leaves in place of a hyphen at the end of a line."""

_BROKEN = re.compile(rf"(?<![^\W_])([^\W_]+){BREAK}(?=([^\W_]+))")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
# English keeps the hyphen between these and a whole word, though dictionaries also list some pairs as one word.
_ALWAYS_APART = ("well", "self", "half", "ill")
_ENDINGS = ("ness", "less", "ish", "hood", "way", "time", "come", "spring", "back")
# The share of "the" among the words of an English text is about one in twenty.
_ENGLISH = 0.01


def mend(text: str) -> str:
    """Join each broken word, with its hyphen if the rest of the text or a dictionary says that it has one."""
    if BREAK not in text:
        return text
    words = _WORD.findall(text.lower())
    whole = set(words)
    pairs = {pair for word in whole if "-" in word for pair in zip(word.split("-"), word.split("-")[1:], strict=False)}
    is_english = words.count("the") >= _ENGLISH * len(words)

    def join(broken: re.Match[str]) -> str:
        first, second = broken[1], broken[2]
        if (first + second).lower() in whole:
            return first
        is_seen = (first.lower(), second.lower()) in pairs
        # No rule of hyphenation breaks a word beside a digit, as in CVE-2024-1.
        has_digit = first[-1].isdigit() or second[0].isdigit()
        return f"{first}-" if is_seen or has_digit or (is_english and _are_two_words(first, second)) else first

    return _BROKEN.sub(join, text).replace(BREAK, "")


def _are_two_words(first: str, second: str) -> bool:
    from simplemma import is_known

    if len(second) < 3 or second.lower() in _ENDINGS or not is_known(second, "en"):
        return False
    if first.lower() in _ALWAYS_APART:
        return True
    # A name is in no dictionary, and may well break into two words, as Black-berry does.
    is_name = first[0].isupper() and second[0].islower()
    return not is_name and len(first) > 2 and is_known(first, "en") and not is_known(first + second, "en")
