"""Cryptocurrency addresses, told from other strings by their checksums."""

import base58
import bech32m
from Crypto.Hash import keccak

_BASE58 = "[1-9A-HJ-NP-Za-km-z]"
WALLET = "|".join(
    (
        "0x[0-9a-fA-F]{40}",
        "(?i:(?:bc|ltc)1[02-9ac-hj-np-z]{25,87})",
        f"[13LMDXTtr]{_BASE58}{{24,34}}",
        f"[48](?:{_BASE58}{{94}}|{_BASE58}{{105}})",
    )
)
"""The shapes that `wallet` reads."""

_PAYLOAD_BYTES = (21, 22)
"""A version of one byte (two in Zcash) and a 160-bit hash. A private key is longer, and so is never taken."""
_CHECKSUM_BYTES = 4
_MONERO_LENGTH = 95
_MONERO_BLOCK = 11
_MONERO_BLOCK_BYTES = {11: 8, 7: 5}


def wallet(written: str) -> str | None:
    """Return the normal form of a string that has the shape `WALLET`, or None if its checksum fails.

    >>> wallet("0x5aaeb6053f3e94c9b9a09f33669435e7ef1beaed")
    '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed'
    """
    if written.startswith("0x"):
        return _ethereum(written[2:])
    try:
        if written.lower().startswith(("bc1", "ltc1")):
            bech32m.decode(written.lower().partition("1")[0], written)
            return written.lower()
        if len(written) >= _MONERO_LENGTH:
            return written if _is_monero(written) else None
        alphabet = base58.XRP_ALPHABET if written.startswith("r") else base58.BITCOIN_ALPHABET
        return written if len(base58.b58decode_check(written, alphabet)) in _PAYLOAD_BYTES else None
    except (ValueError, OverflowError):
        return None


def _ethereum(digits: str) -> str | None:
    """EIP-55: the case of the letters is the checksum. An address in one case has none."""
    lower = digits.lower()
    pairs = zip(lower, _keccak(lower.encode()).hex(), strict=False)
    checked = "".join(digit.upper() if nibble >= "8" else digit for digit, nibble in pairs)
    return f"0x{checked}" if digits in (checked, lower, digits.upper()) else None


def _is_monero(written: str) -> bool:
    """Monero writes Base58 in blocks, and ends with the start of a Keccak hash."""
    blocks = (written[at : at + _MONERO_BLOCK] for at in range(0, len(written), _MONERO_BLOCK))
    raw = b"".join(base58.b58decode_int(block).to_bytes(_MONERO_BLOCK_BYTES[len(block)]) for block in blocks)
    return _keccak(raw[:-_CHECKSUM_BYTES]).startswith(raw[-_CHECKSUM_BYTES:])


def _keccak(content: bytes) -> bytes:
    return keccak.new(data=content, digest_bits=256).digest()
