"""Names made of an analyst's words."""

import re
import zlib
from collections.abc import Sequence


def slug(words: Sequence[str], *, identifier: bool = False, longest: int = 24) -> str:
    """Join words into a lower-case name, or an ASCII `identifier`. Where that loses something, a hash ends it.

    >>> slug(["rural fire", "blaze"]), slug(["c++"]), slug(["c"])
    ('rural-fire_blaze', 'c-6f1ca842', 'c')
    """
    plain = "_".join(words)
    if identifier:
        dash, plain, unfit = "_", re.sub("[ .@-]", "_", plain), "[^A-Za-z0-9_]"
    else:
        dash, plain, unfit = "-", plain.lower().replace(" ", "-"), r"[^\w-]"
    short = re.sub(unfit, "", plain)[:longest]
    return short if short == plain else f"{short}{dash}{zlib.crc32(plain.encode()):08x}"
