"""Model downloads, from servers on loopback and through a real SOCKS5 proxy."""

import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

import huggingface_hub
import pytest
from backports import zstd
from huggingface_hub import constants, hf_api

from collector.sites import redirect, reply
from termweave.loaders.errors import InputError
from termweave.service.storage.downloads import ModelUnavailableError, from_hub
from termweave.service.text import pipeline
from termweave.service.vectors.encoder import Encoder

HOSTS = {"models.example": "127.0.1.1", "files.example": "127.0.1.1"}
CONTENT = b"a model's file"
HUB_FILE = "/maker/model/resolve/main/weights"


def conda_package():
    files = io.BytesIO()
    with tarfile.open(fileobj=files, mode="w") as archive:
        member = tarfile.TarInfo("site-packages/en_core_web_sm/en_core_web_sm-3.8.0/config.cfg")
        member.size = len(CONTENT)
        archive.addfile(member, io.BytesIO(CONTENT))
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        archive.writestr(f"pkg-{pipeline._PACKAGE}.tar.zst", zstd.compress(files.getvalue()))
    return package.getvalue()


@pytest.fixture
def site(serve, names, monkeypatch, tmp_path):
    """Stands in for Hugging Face and conda-forge, with empty caches. Only `names` would find it without a proxy."""
    package = conda_package()
    site = serve({"/": "Hub", "/stored": reply(CONTENT), f"/noarch/{pipeline._PACKAGE}.conda": reply(package)})
    origin = f"http://models.example:{site.port}"
    names.update(HOSTS)
    # As the hub does for a large file, it redirects to another host and offers Xet in its place.
    site.routes[HUB_FILE] = reply(
        "",
        status=302,
        Location=f"http://files.example:{site.port}/stored",
        X_Repo_Commit="c" * 40,
        X_Linked_Etag=hashlib.sha256(CONTENT).hexdigest(),
        X_Linked_Size=len(CONTENT),
        X_Xet_Hash="e" * 64,
        X_Xet_Refresh_Route=f"{site.url}/xet",
    )
    for name, value in {
        "ENDPOINT": origin,
        "HUGGINGFACE_CO_URL_TEMPLATE": origin + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_XET_CACHE": str(tmp_path / "xet"),
        "HF_HUB_DISABLE_XET": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": False,
        "AGENT_HARNESSES_PATH": str(tmp_path / "telemetry.json"),
        "HF_HUB_OFFLINE": False,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", origin)
    # The library sends its telemetry request only once in a process.
    monkeypatch.setattr("huggingface_hub.utils._detect_agent._registry", None)
    monkeypatch.setattr(pipeline, "_address", lambda: f"{origin}/noarch/{pipeline._PACKAGE}.conda")
    monkeypatch.setattr(pipeline, "_SHA256", hashlib.sha256(package).hexdigest())
    monkeypatch.setattr(pipeline, "find_spec", lambda _: None)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    yield site
    huggingface_hub.close_session()


def hub_file():
    def load(local_only):
        return Path(huggingface_hub.hf_hub_download("maker/model", "weights", local_files_only=local_only))

    return from_hub("maker/model", load, remedy="").read_bytes()


def spacy_file():
    return Path(pipeline.locate("en_core_web_sm"), "config.cfg").read_bytes()


each_download = pytest.mark.parametrize("fetch", [hub_file, spacy_file])


@each_download
@pytest.mark.parametrize("variable", ["TERMWEAVE_PROXY", "ALL_PROXY"])
@pytest.mark.parametrize("scheme", ["socks5h", "socks5"])
def test_a_download_goes_through_the_proxy(site, socks, names, monkeypatch, fetch, variable, scheme):
    proxy = socks(HOSTS)
    monkeypatch.setenv(variable, proxy.url.replace("socks5h", scheme))
    assert fetch() == CONTENT
    assert {request.peer for request in site.requests} == {proxy.EXIT}
    assert names.asked == []
    assert set(site.paths) <= set(site.routes), "It asked for Xet, or sent telemetry."


@each_download
@pytest.mark.parametrize("variable", ["NO_PROXY", "HTTP_PROXY", "ALL_PROXY"])
def test_no_other_variable_overrules_ours(site, serve, socks, monkeypatch, fetch, variable):
    proxy, decoy = socks(HOSTS), serve({})
    monkeypatch.setenv("TERMWEAVE_PROXY", proxy.url)
    monkeypatch.setenv(variable, "*" if variable == "NO_PROXY" else decoy.url)
    assert fetch() == CONTENT
    assert {request.peer for request in site.requests} == {proxy.EXIT}


@each_download
@pytest.mark.parametrize("variable", ["TERMWEAVE_PROXY", "ALL_PROXY"])
def test_nothing_goes_around_a_proxy_that_is_down(site, socks, names, monkeypatch, fetch, variable):
    proxy = socks(HOSTS)
    proxy.kill()
    monkeypatch.setenv(variable, proxy.url)
    with pytest.raises(ModelUnavailableError):
        fetch()
    assert site.requests == names.asked == []


@each_download
def test_the_proxys_password_is_used_and_never_shown(site, socks, monkeypatch, fetch):
    proxy = socks(HOSTS, "-u", "analyst", "-P", "se@cret")
    monkeypatch.setenv("TERMWEAVE_PROXY", proxy.url.replace("//", "//analyst:not-cret@"))
    with pytest.raises(ModelUnavailableError, match="Check TERMWEAVE_PROXY") as caught:
        fetch()
    assert "cret" not in str(caught.value)
    monkeypatch.setenv("TERMWEAVE_PROXY", proxy.url.replace("//", "//analyst:se%40cret@"))
    assert fetch() == CONTENT


@each_download
def test_a_miswritten_proxy_never_means_no_proxy(site, monkeypatch, fetch):
    monkeypatch.setenv("TERMWEAVE_PROXY", f"http://{site.host}")
    with pytest.raises(InputError, match="SOCKS5"):
        fetch()
    assert site.requests == []


@each_download
def test_a_proxy_that_is_no_socks_server_gives_one_message(site, serve, monkeypatch, fetch):
    other = serve({})
    other.RequestHandlerClass = lambda connection, *_: connection.recv(16) and connection.sendall(b"HTTP/1.0 400")
    monkeypatch.setenv("TERMWEAVE_PROXY", other.host)
    with pytest.raises(ModelUnavailableError):
        fetch()
    assert site.requests == []


@each_download
def test_none_connects_directly_and_a_model_is_fetched_once(site, serve, monkeypatch, fetch):
    monkeypatch.setenv("TERMWEAVE_PROXY", "none")
    monkeypatch.setenv("ALL_PROXY", serve({}).url)
    assert fetch() == CONTENT
    site.requests.clear()
    assert fetch() == CONTENT
    assert site.requests == []


def test_without_a_network_the_encoder_tries_once(site, names):
    names.clear()
    with pytest.raises(ModelUnavailableError, match="--encoder"):
        _ = Encoder().checksum
    assert names.asked == ["models.example"]


def test_a_package_with_another_checksum_is_not_kept(site, tmp_path):
    site.routes[f"/noarch/{pipeline._PACKAGE}.conda"] = redirect("/stored")
    with pytest.raises(ModelUnavailableError, match="wrong checksum"):
        spacy_file()
    assert not (tmp_path / "cache").exists()


def test_a_wrong_name_is_not_taken_for_a_missing_network(site):
    site.routes[HUB_FILE] = reply("", status=401, X_Error_Code="RepoNotFound")
    with pytest.raises(InputError, match="neither a folder nor a model"):
        hub_file()
