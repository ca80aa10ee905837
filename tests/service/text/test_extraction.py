import base64
import hashlib

import base58
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.text.extraction.texts import count_identifiers, is_private, settle
from termweave.service.text.extraction.wallets import wallet

MD5 = hashlib.md5(b"tulip").hexdigest()
BITCOIN = base58.b58encode_check(b"\0" + hashlib.sha1(b"tulip").digest()).decode()
# The examples of BIP 173, BIP 350 and EIP-55.
BECH32 = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
BECH32M = "bc1p0xlxvlhemja6c4dqv22uapctqupfhlxm9h8z3k2e72q4k9hcz7vqzk5jj0"
ETHEREUM = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
KEY = bytes(range(32))
CHECKSUM = hashlib.sha3_256(b".onion checksum" + KEY + b"\3").digest()[:2]
ONION = base64.b32encode(KEY + CHECKSUM + b"\3").decode().lower() + ".onion"

CASES = {
    "See Example.ORG, or (www.example.net).": "domain:example.org domain:example.net",
    "evil [.] example (dot) sh and EVIL[DOT]example{.}sh": "domain:evil.example.sh",
    "Try example.net.Then stop": "domain:example.net",
    "请访问example.net下载": "domain:example.net",
    "bücher.de": "domain:xn--bcher-kva.de",
    "<HXXPS[:]//WWW.Example.org/Aa/?utm_source=x&fbclid=1>.": "url:https://www.example.org/Aa domain:example.org",
    "[a](https://example.org/A_(b)), then": "url:https://example.org/A_(b) domain:example.org",
    "Join t.me/seed_swap!": "url:t.me/seed_swap domain:t.me",
    "http://203.0.113[.]7:81/a": "url:http://203.0.113.7:81/a ip:203.0.113.7",
    "Ask...Ann.Lee [at] example [.] org.": "email:ann.lee@example.org domain:example.org",
    "From 198.51.100.4:443, 10.0.0.0/8 or DNS 8.8.8.8.": "ip:198.51.100.4 ip:10.0.0.0 ip:8.8.8.8",
    "[2001:0DB8:0000:0000:0000:0000:0000:0001]:80": "ip:2001:db8::1",
    "(@Seed_Swap) @ann.lee: #Tulip #郁金香#": "handle:@seed_swap handle:@ann.lee hashtag:#tulip hashtag:#郁金香",
    "@ann@example.social": "handle:@ann@example.social",
    f"md5={MD5.upper()}; cve-2021-44228.": f"hash:{MD5} cve:CVE-2021-44228",
    f"bitcoin:{BITCOIN}?amount=1 {BECH32.upper()} {BECH32M}": f"wallet:{BITCOIN} wallet:{BECH32} wallet:{BECH32M}",
    f"{ETHEREUM.lower()} {ONION}": f"wallet:{ETHEREUM} domain:{ONION}",
    f"https://example.org/{MD5}": f"url:https://example.org/{MD5} domain:example.org",
    "setup.py get-pip.py readme.md libc.so libc.so.6 a.zip cmd.exe ASP.NET java.io comp.windows.ms logo@2x.png": "",
    "the end.it was over.Now e.g. U.S. x.info(1) C:\\run.com": "",
    "version 11.2.3.4, v1.2.3.4, 21.5.7.9 and earlier, 1.2.3.4.5, 999.1.1.1, in Acme Server 12.2.1.3, 2.0.1.7": "",
    "12:30:45 aa:bb:cc:dd:ee:ff:00:11 std::add #1 #include #ff0000 &#x27; a@b meet @5pm C#": "",
    f"{BITCOIN.swapcase()} {BECH32[:-1]}5 {ETHEREUM.replace('aA', 'Aa')} b{ONION[1:]} {MD5}0": "",
    "Call +1 555 555 0100, card 4111111111111111": "",
    "": "",
}


def identifiers(*texts):
    table, held = settle([count_identifiers(pl.Series(texts, dtype=pl.String))])
    names = table.select(pl.format("{}:{}", "kind", "text")).to_series()
    return [set(names.gather(held.filter(row=row)["target"])) for row in range(len(texts))]


@pytest.mark.parametrize(("text", "expected"), CASES.items(), ids=range(len(CASES)))
def test_identifiers_are_found_in_their_normal_form(text, expected):
    assert identifiers(text) == [set(expected.split())]


def test_a_doubtful_name_counts_once_another_text_shows_it_to_be_a_domain():
    assert identifiers("get tulip.sh and run.sh", "tulip[.]sh") == [{"domain:tulip.sh"}] * 2


def test_a_subdomain_mentions_the_parent_that_some_text_names():
    assert identifiers("a.b.example.org", "example.org")[0] == {"domain:a.b.example.org", "domain:example.org"}


def test_numbers_and_passwords_are_private():
    private = ["wa.me/15555550100", "5555550100@sms.example", "ftp://ann:pw@example.org", "a.example/?card=41111111"]
    public = ["https://example.org/status/15555550100", "ann99@example.org", "198.51.100.4", MD5, "#tulip2020"]
    assert is_private(pl.Series(private + public)).to_list() == [True] * len(private) + [False] * len(public)


@given(st.binary(min_size=20, max_size=20), st.integers(1, 24))
def test_one_wrong_character_spoils_a_wallet(payload, at):
    address = base58.b58encode_check(b"\5" + payload).decode()
    mistyped = address[:at] + ("2" if address[at] != "2" else "3") + address[at + 1 :]
    assert (wallet(address), wallet(mistyped)) == (address, None)


def test_a_private_key_is_no_wallet():
    assert identifiers(base58.b58encode_check(b"\x80" + KEY + b"\1").decode()) == [set()]
