import shutil

import pytest

from termweave.loaders.errors import InputError
from termweave.service import Workspace
from termweave.service.build.identifiers import identifiers_of

MD5 = "9e107d9d372bb6826bd81d3542a419d6"
ETHEREUM = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
PRIVATE = "https://wa.me/15555550100"
SPELLINGS = {
    "seeds.example.org": ["Seeds.Example.ORG.", "seeds [.] example (dot) org", "www.seeds.example.org"],
    "xn--bcher-kva.de": ["bücher.de", "xn--bcher-kva.de"],
    "xn--e1afmkfd.xn--p1ai": ["http://пример.рф", "http://xn--e1afmkfd.xn--p1ai"],
    "https://example.net/A_(b)?c=1": ["(hxxps://example[.]net/A_(b)?c=1)", "https://EXAMPLE.net/A_(b)?c=1&fbclid=2"],
    "t.me/seed_swap": ["t.me/seed_swap!", "t[.]me/seed_swap"],
    "ann.lee@example.com": ["<Ann.Lee@example.com>", "ann.lee [at] example [.] com"],
    "203.0.113.7": ["203.0.113[.]7", "203.0.113.7:443", "http://203.0.113.7/a"],
    "2001:db8::1": ["[2001:DB8::1]:80", "2001:0db8:0000:0000:0000:0000:0000:0001", "2001:db8:0:0:0:0:0:1"],
    "@bulb_club": ["(@Bulb_Club)", "@bulb_club:"],
    "#dahlia": ["#Dahlia!", "#DAHLIA"],
    MD5: [MD5.upper(), f"https://example.info/{MD5}"],
    "CVE-2021-44228": ["cve-2021-44228", "CVE‑2021‑44228,"],
    ETHEREUM: [ETHEREUM, ETHEREUM.lower()],
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("identifiers") / "workspace")
    workspace.add(
        {"id": f"{identifier} {at}", "text": f"The gardener saw {spelling} today"}
        for identifier, spellings in SPELLINGS.items()
        for at, spelling in enumerate(spellings)
    )
    texts = ["Tulip bulbs at bulbs.example via #dahlias", f"Tulip sale, bulbs.example or {PRIVATE}", "Rose #dahlias"]
    workspace.add(({"id": f"shop {at}", "text": text} for at, text in enumerate(texts)), source="shop")
    workspace.build(count_repeats=True, encoder="none")
    return workspace


def stored(workspace):
    return identifiers_of(workspace._builds.derived, *workspace._builds.open())


@pytest.mark.parametrize("identifier", SPELLINGS)
def test_an_identifier_as_printed_finds_the_documents_that_were_counted(workspace, identifier):
    ids = {f"{identifier} {at}" for at in range(len(SPELLINGS[identifier]))}
    assert workspace.identifiers(top=0).filter(identifier=identifier)["documents"].to_list() == [len(ids)]
    assert set(workspace.search(identifier, top=0)["id"]) == ids
    as_seed = workspace.identifiers(seeds=[identifier]).filter(identifier=identifier)
    assert as_seed.select("documents", "total").row(0) == (len(ids), len(ids))
    assert workspace.explain(identifier, seeds=[identifier])["with_seeds"] == len(ids)


def test_those_that_mark_a_query_or_an_expansion_come_first(workspace, cli):
    rows = cli("identifiers", "tulip", "-w", workspace.path, "--format", "json").rows
    assert [rows[0][name] for name in ("identifier", "kind", "documents", "total")] == ["bulbs.example", "domain", 2, 2]
    assert [rows[-1][name] for name in ("identifier", "documents", "total")] == ["#dahlias", 1, 2]
    workspace.expand(["tulip"], name="tulips")
    workspace.judge("tulips", [("document", "shop 2", True)])
    assert workspace.identifiers(name="tulips", kind="hashtag").filter(identifier="#dahlias")["documents"].item() == 2
    assert workspace.identifiers("absent").is_empty()
    with pytest.raises(InputError, match="wallet"):
        workspace.identifiers(kind="wallets")


def test_a_phone_number_is_shown_here_and_kept_from_the_graph(workspace):
    shared = stored(workspace)
    assert set(workspace.identifiers(top=0)["identifier"]) - set(shared.table["text"]) == {PRIVATE}
    held = shared.contains.filter(target=shared.table["text"].index_of(MD5))["source"]
    assert set(workspace._builds.open()[0].documents["id"].gather(held)) == {f"{MD5} 0", f"{MD5} 1"}


def test_the_files_are_private_made_again_when_damaged_and_gone_after_removal(workspace, tmp_path):
    before = stored(workspace)
    with Workspace(shutil.copytree(workspace.path, tmp_path / "copy")) as copy:
        (file,) = copy.path.glob("derived/*-contains")
        file.write_bytes(b"damaged")
        assert stored(copy).contains.equals(before.contains)
        assert file.stat().st_mode & 0o777 == 0o600
        copy.remove("shop", yes=True)
        assert not file.exists()
        assert "bulbs.example" not in copy.identifiers(top=0)["identifier"]


def test_a_corpus_may_have_none(built):
    assert built(["Tulips grow"], encoder="none").identifiers("tulip").is_empty()
