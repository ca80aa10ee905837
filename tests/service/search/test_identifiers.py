import pytest

from termweave.service import Workspace
from termweave.service.analysis.spellings import spellings
from termweave.service.search.query import write

HASH = "9e107d9d372bb6826bd81d3542a419d6"
TEXTS = {
    "host": "It polls files.example.net and 198.51.100.4.",
    "brackets": "Seen: files[.]example[.]net, 198.51.100[.]4",
    "round": "Seen: FILES(dot)example(.)net",
    "spaced": "Seen: files [.] example [.] net",
    "url": f"Get hxxps://files.example.net:8443/{HASH}.bin?x=1 now",
    "escaped": "Open https://go.example.org/?to=https%3A%2F%2Ffiles.example.net%2Fa",
    "chinese": "请访问files.example.net下载",
    "sentence": "Try files.example.net.Then stop",
    "sub": "The mirror is eu-1.files.example.net",
    "longer": "Not files.example.net.test, files.example.net-login.test, my-files.example.net or file.example.net",
    "accent": "Not fíles.example.net",
    "numbers": f"Not 198.51.100.44, 5.198.51.100.4, 198-51-100-4, {HASH}ff or 2001:db8::1:5",
    "library": "It loads libfoo.so.6",
    "six": "From 2001:db8::1 today",
    "mail": "Ask files@example.net",
    "at": "Ask files [at] example [.] net",
    "other-mail": "Ask old.files@example.net or files@example.net.test",
    "prose": "The files example net of the seed swap met [at] noon, by tulip growers",
    "signs": "Ask (@seed_swap) about #Tulip, $ACME and .NET",
    "longer-signs": "Ask @seed_swaps or me@seed_swap about #tulips and acme",
}
HOSTS = "brackets chinese escaped host round sentence spaced url"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("identifiers") / "workspace")
    workspace.add({"id": name, "text": text} for name, text in TEXTS.items())
    workspace.build(count_repeats=True)
    return workspace


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("files.example.net", f"{HOSTS} sub"),
        ("files[.]example(.)net", f"{HOSTS} sub"),
        ("=files.example.net", "chinese host sentence url"),
        ('"polls files.example.net"', "host"),
        ("files.example.net NEAR/1 polls", "host"),
        ("https://files.example.net", "escaped url"),
        ("*.files.example.net", "sub"),
        ("198.51.100.4", "brackets host"),
        ("198.51.100.?", "brackets host"),
        ("2001:db8::1", "six"),
        ("libfoo.so.6", "library"),
        ("files@example.net", "at mail"),
        ("files[at]example[.]net", "at mail"),
        ("@example.net", "at mail other-mail"),
        (HASH.upper(), "url"),
        ("@seed_swap", "signs"),
        ("#tulip", "signs"),
        ("#tul*", "longer-signs signs"),
        ("$acme", "signs"),
        ("=.NET", "signs"),
        ("tulip", "longer-signs prose signs"),
    ],
)
def test_an_identifier_finds_only_itself(workspace, query, ids):
    assert set(workspace.search(query, top=0)["id"]) == set(ids.split())


def test_a_seed_is_matched_as_its_query_is(workspace):
    index = workspace._builds.open()[1].index
    seeds = ["files.example.net", "files example net", "#tulip", "tulip", "@seed_swap"]
    counted = (index.with_phrases(seeds).count(seeds) > 0).sum(axis=1).tolist()
    assert counted == [len(workspace.search(write(seed), top=0)) for seed in seeds]
    assert index.signatures(seeds).n_unique() == len(seeds)
    assert spellings(index, ["#tulip"])["spelling"].to_list() == ["#Tulip"]


def test_no_term_is_cut_from_an_address(built):
    workspace = built(["The gardener wrote to potting[at]shed[.]example about img.seed-store.example.com."])
    assert workspace.rank("tfidf", top=0)["term"].to_list() == ["gardener"]
