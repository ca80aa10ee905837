import json
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest

from termweave.service import InputError
from termweave.service.web.app import MOST_BYTES
from termweave.service.web.server import Service


def test_every_route_of_the_api_needs_the_token(service, client):
    paths = client.get("/openapi.json").json()["paths"]
    assert "/api/classifiers/{name}/train" in paths
    for path, methods in paths.items():
        for method in methods:
            for wrong in ("", f"Bearer {service.token[:-1]}", f"Basic {service.token}", b"Bearer \xff"):
                answer = client.request(method, path.replace("{name}", "a"), headers={"authorization": wrong})
                assert answer.status_code == 401, (method, path, wrong)
    assert client.get("/api/status", params={"token": service.token}, headers={"authorization": ""}).status_code == 401
    assert client.get("/api/status").status_code == 200


def test_host_and_origin_must_be_the_service(service, client):
    for path in ("/", "/api/status"):
        for host in ("other.invalid", "127.0.0.1.other.invalid", "localhost:1@other.invalid"):
            assert client.get(path, headers={"host": host}).status_code == 403
        for origin in ("null", "http://other.invalid", "http://127.0.0.1:1", service.origin.replace("http", "https")):
            answer = client.get(path, headers={"origin": origin})
            assert answer.status_code == 403
            assert "access-control-allow-origin" not in answer.headers
        assert client.get(path, headers={"origin": service.origin}).status_code == 200
        tunnelled = {"host": "localhost:9000", "origin": "http://localhost:9000"}
        assert client.get(path, headers=tunnelled).status_code == 200


def test_every_answer_carries_a_policy(client):
    for path in ("/", "/docs", "/api/status", "/api/report", "/api/search", "/static/api.js", "/missing"):
        headers = client.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["referrer-policy"], headers["cache-control"]) == ("no-referrer", "no-store")


def test_no_request_names_a_file(client):
    assert client.get("/static/..%2Fapp.py").status_code == 404
    assert client.get("/api/export", params={"format": "csv", "name": "../manifest"}).status_code == 400
    assert client.post("/api/expansions", json={"seeds": ["tomato"], "name": "../escaped"}).status_code == 400


def test_sizes_are_bounded(client):
    body = json.dumps({"cypher": " " * MOST_BYTES}).encode()
    for content in (body, iter([body])):
        answer = client.post("/api/query", content=content, headers={"content-type": "application/json"})
        assert answer.status_code == 413
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for parameter in methods.get("get", {}).get("parameters", ()):
            if parameter["name"] in ("top", "snippets"):
                assert "maximum" in json.dumps(parameter["schema"]), path
    assert client.get("/api/search", params={"query": "tomato", "top": 0}).status_code == 422
    assert client.post("/api/queries/top-terms", json={"parameters": {"top": 0}}).status_code == 400
    assert "LIMIT" in client.post("/api/query", json={"cypher": "UNWIND range(0, 10000) AS n RETURN n"}).text


def test_a_taken_port_is_an_error(service, workspace):
    with pytest.raises(InputError, match="--port"):
        Service(workspace, port=urlsplit(service.origin).port)


def test_serve_listens_on_loopback_and_logs_no_token_or_search(workspace, service):
    command = [sys.executable, "-m", "termweave.cli", "serve", "--port", "0", "--workspace", workspace.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            origin, token = process.stdout.readline().strip().split("/#token=")
            headers = {"authorization": f"Bearer {token}"}
            assert httpx2.get(f"{origin}/api/search?query=tomato", headers=headers, trust_env=False, timeout=60).json()
            sockets = psutil.Process(process.pid).net_connections()
            assert [item.laddr.ip for item in sockets if item.status == psutil.CONN_LISTEN] == ["127.0.0.1"]
        finally:
            process.terminate()
        logged = "".join(process.communicate())
    assert len(token) >= 43
    assert token != service.token
    assert token not in logged
    assert "tomato" not in logged
