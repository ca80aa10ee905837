"""Count the identifiers in texts. The costly patterns run once for each distinct chunk that could hold one."""

from collections.abc import Iterable

import polars as pl

from termweave.service.compute.arrays import factorise, flatten, owners
from termweave.service.text.defanging import DEFANGED_DOT
from termweave.service.text.extraction.chunks import read_chunks
from termweave.service.text.identifiers import IPV4, close_up

_HINT = rf"[.@#]\w|{DEFANGED_DOT}|:[0-9a-fA-F]*:|[cC][vV][eE]\S[0-9]|[0-9a-zA-Z]{{25}}"
_LONGEST_CHUNK = 10_000
"""Characters. A longer one is data."""

_UUENCODED = r"(?m)(?:^M[ -`]{60}\r?\n){2,}"
_FURTHER = rf"(?:(?:,|,? and|,? or| to| through| -) {IPV4})*"
_LOW = r"[12]?[0-9]\.1?[0-9]\.1?[0-9]\.[0-9]{1,3}"
_VERSIONS = "|".join(
    (
        rf"\b(?i:versions?|ver|v|builds?|releases?|firmware|sections?)[.:]? (?:[a-z]+ to |before )?{IPV4}{_FURTHER}",
        rf"{IPV4},? (?:and|or) (?:earlier|later|prior|below|above|older|newer)",
        rf"\b(?:before|through|prior to|(?:updated?|upgraded?) to) {_LOW}{_FURTHER}",
        rf"\w \p{{Lu}}\w*\p{{Ll}} {_LOW}{_FURTHER}",  # After a product's name.
    )
)
"""Numbers with four parts that the words around them show to be no address."""

_PRIVATE = "|".join(
    (
        r"^\+?[0-9][0-9.-]{6,}@",
        r"^[^/]+://[^/?#]*@",
        r"(?i)\b(?:wa\.me|viber\.click|zalo\.me)/|[/=#](?:\+|%2b)[0-9]{7}",
        r"(?i)[?&;/#_](?:(?:tele)?phone|tel|mobile|msisdn|call|sms|card|cc|pan|iban|account|acct)\w*[=/][\w%+-]*[0-9]{4}",
        r"(?i)[?&;#_](?:pass(?:word|wd)?|pwd|token|secret|(?:api)?key)=",
        r"^[@#].*[0-9]{9}",
    )
)


def count_identifiers(texts: pl.Series) -> pl.DataFrame:
    """Return each `row` of `texts` with the `text`, `kind` and `count` of what it mentions, `certain` or not."""
    texts = close_up(texts).str.replace_all(_UUENCODED, "\n")
    numbered = texts.str.contains(IPV4).arg_true()
    texts = texts.clone().scatter(numbered, texts.gather(numbered).str.replace_all(_VERSIONS, " "))
    written, offsets = flatten(texts.str.extract_all(rf"\S*(?:{_HINT})\S*"))
    chunks, numbers = factorise(written)
    mentions = read_chunks(chunks.set(chunks.str.len_chars() > _LONGEST_CHUNK, ""))
    uses = pl.DataFrame({"row": owners(offsets), "chunk": pl.Series(numbers, dtype=pl.UInt32)})
    found = uses.join(mentions, on="chunk")
    return found.group_by("row", "text", "kind").agg(pl.col("certain").any(), count=pl.len())


def settle(counts: Iterable[pl.DataFrame]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Join the counts of a corpus. Return its identifiers, and each `row` with the `target` and `count` of its own.

    An identifier needs one certain mention. A domain is also mentioned by its subdomains, as it is in a search.
    """
    found = pl.concat(counts)
    table = found.filter("certain").group_by("text").agg(pl.col("kind").min()).sort("text")
    targets = table.with_row_index("target")
    hosts = found.filter(kind="domain").select(pl.col("text").unique()).with_columns(parent="text")
    links = [targets.select("text", "target")]
    while len(hosts := hosts.with_columns(pl.col("parent").str.extract(r"\.(.+\..+)")).drop_nulls()):
        links.append(hosts.join(targets, left_on="parent", right_on="text").select("text", "target"))
    held = found.join(pl.concat(links), on="text").group_by("row", "target").agg(pl.col("count").sum())
    return table, held.sort("row", "target")


def is_private(identifiers: pl.Series) -> pl.Series:
    """Tell which identifiers show a phone, card or account number, or a password.

    >>> is_private(pl.Series(["https://wa.me/15555550100", "https://example.org/15555550100"])).to_list()
    [True, False]
    """
    return identifiers.str.contains(_PRIVATE)
