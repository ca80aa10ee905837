"""The kinds of identifier. `--help` reaches this, so it imports nothing heavy."""

from typing import Literal

IdentifierKind = Literal["domain", "url", "email", "ip", "handle", "hashtag", "hash", "cve", "wallet"]
