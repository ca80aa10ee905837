import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from termweave.service import Workspace

from .posts import SEED, posts


def plain(rows):
    return json.loads(json.dumps(rows.to_dicts(), default=lambda value: value.isoformat()))


def test_routes_give_what_the_workspace_does(workspace, client):
    expected = {
        "rank?method=tfidf&seed=yacht&top=5": workspace.rank("tfidf", seeds=["yacht"], top=5),
        "expand?seed=tomato&exclude=onion&model=4&top=4": workspace.expand([SEED], exclude=["onion"], model=4, top=4),
        "search?query=yacht+OR+oven&label=baking&top=7": workspace.search("yacht OR oven", label="baking", top=7),
        "search?query=yacht&top=2&offset=3": workspace.search("yacht", top=5)[3:],
        "triage?seed=tomato&new=true&top=3": workspace.triage([SEED], new=True, top=3),
        "show?id=p3": workspace.show("p3"),
        "neighbours?term=oven&top=3": workspace.neighbours("oven", top=3),
        "communities": workspace.communities(),
        "trend?term=oven&period=month": workspace.trend("oven", "month"),
        "rising": workspace.rising(),
        "shift?term=oven": workspace.shift("oven"),
        "sources": workspace.sources(),
    }
    for path, rows in expected.items():
        assert len(rows), path
        assert client.get(f"/api/{path}").json() == plain(rows), path
    assert client.get("/api/status").json() == {"workspace": "hobbies", **workspace.status()}
    assert client.get("/api/explain?term=onion&seed=tomato").json() == workspace.explain("onion", seeds=[SEED])
    assert client.get("/api/export?format=yara&seed=tomato").text == workspace.export("yara", seeds=[SEED])
    assert "neighbours" in [query["name"] for query in client.get("/api/queries").json()]
    near = client.post("/api/queries/neighbours", json={"parameters": {"term": SEED, "top": 3}}).json()
    assert near == workspace.named_query("neighbours", {"term": SEED, "top": 3})
    count = client.post("/api/query", json={"cypher": "MATCH (t:Term) RETURN count(t) AS n"}).json()
    assert count == [{"n": workspace.status()["terms"]}]
    assert client.get("/api/expansions").json() == []


def test_failures_carry_their_message(workspace, client):
    misspelt = client.get("/api/expand?seed=tomatto")
    assert misspelt.status_code == 400
    assert "Did you mean: tomato" in misspelt.json()["detail"]
    assert client.post("/api/query", json={"cypher": "MATCH (t:Term) DETACH DELETE t"}).status_code == 400
    for manifest in workspace.path.rglob("manifest.json"):
        manifest.unlink()
    gone = client.get("/api/status")
    assert gone.status_code == 409
    assert "no workspace" in gone.json()["detail"]


def test_awkward_text_is_no_server_error(workspace, client):
    workspace.expand([SEED], name="garden")
    words = ['"', " ", "\0", "(", "NOT", "-", "the", "…", "🍅", "a/b", "x" * 300, "(" * 3000, "garden@²", "9" * 300]
    asks = [
        *(f"{path}?seed=" for path in ("expand", "rank", "triage")),
        *(f"{path}?term=" for path in ("explain", "trend", "shift", "network")),
        *("hits?query=", "read?id=p0&query=", "neighbours?term=", "outline?seed=", "network?seed=", "found?name="),
        *("search?query=", "show?id=", "export?format=csv&name=", "network?path=", "expand?seed=tomato&exclude="),
    ]
    answers = [client.get(f"/api/{ask}{quote(word, safe='')}") for ask in asks for word in words]
    for word in (*words, "\ud800"):
        bodies = {
            "expansions": {"seeds": [SEED], "exclude": [word], "name": word},
            "expansions/garden/judgements": {"verdicts": [{"subject": word, "accepted": True}], "author": word},
            "queries/neighbours": {"parameters": {"term": word}},
            "classifiers/a/train": {"seeds": {"a": [word], word: [SEED]}, "encoder": False, "leave_out": [word]},
        }
        json_type = {"content-type": "application/json"}
        answers += [client.post(f"/api/{path}", content=json.dumps(bodies[path]), headers=json_type) for path in bodies]
    assert [str(answer.url)[:99] for answer in answers if answer.status_code >= 500] == []


def test_a_new_expansion_never_takes_over_another(client):
    def create(**body):
        return client.post("/api/expansions", json={"seeds": [SEED], **body})

    with ThreadPoolExecutor(3) as pool:
        names = pool.map(lambda _: create().json()["name"], range(3))
    assert sorted(names) == ["tomato", "tomato-2", "tomato-3"]
    assert create(seeds=["yacht"], name="Tomato").status_code == 409


def test_the_same_seeds_are_kept_once_and_revised_without_loss(workspace, client):
    with ThreadPoolExecutor(3) as pool:
        seeds = ([SEED], ["Tomatoes"], [SEED])
        (name,) = set(pool.map(lambda seeds: client.post("/api/keep", json={"seeds": seeds}).json()["name"], seeds))
    workspace.expand(name=name, top=2, exclude=["onion"])
    assert client.post(f"/api/expansions/{name}/revise", json={"exclude": [], "width": "wide"}).json() == {"run": 3}
    spec, _ = workspace.preview(name)
    assert (spec.exclude, spec.width, spec.top) == ((), "wide", 2)


def test_a_form_of_a_seed_cannot_be_rejected(workspace, client):
    workspace.expand(["tomatoes"], name="garden")
    refusal = client.post(
        "/api/expansions/garden/judgements", json={"verdicts": [{"subject": SEED, "accepted": False}]}
    )
    assert "a form of the seed 'tomatoes'" in refusal.json()["detail"]
    assert workspace.judgements("garden").is_empty()


def test_looking_at_a_saved_expansion_saves_no_run(workspace, client):
    term = workspace.expand([SEED], name="garden")["paths"][0][0][-1]
    verdicts = {"verdicts": [{"subject": term, "accepted": False}], "author": "second-shift"}
    assert client.post("/api/expansions/garden/judgements", json=verdicts).json()[0]["author"] == "second-shift"
    shown = client.get("/api/expansions/garden").json()
    assert term not in [path[-1] for row in shown["rows"] for path in row["paths"]]
    assert client.get("/api/report?name=garden").status_code == 200
    assert len(workspace.expansions()) == 1
    assert client.post("/api/expansions/garden/runs").json() == shown["rows"]
    assert len(workspace.expansions()) == 2


def test_a_rebuild_while_serving_gives_only_whole_answers(workspace, client):
    asks = (
        lambda: client.get("/api/expand?seed=tomato"),
        lambda: client.get("/api/search?query=tomato&top=1000"),
        lambda: client.get("/api/network"),
        lambda: client.post("/api/queries/neighbours", json={"parameters": {"term": SEED}}),
    )
    before, done = [ask().text for ask in asks], threading.Event()

    def keep_asking(ask):
        answers = [ask()]
        while not done.wait(0.02):
            answers.append(ask())
        return [*answers, ask()]

    with ThreadPoolExecutor(len(asks)) as pool:
        asking = [pool.submit(keep_asking, ask) for ask in asks]
        try:
            with Workspace(workspace.path, workers=1) as writer:
                writer.add(posts(80, start=160), source="later")
                writer.build()
        finally:
            done.set()
    for ask, old, future in zip(asks, before, asking, strict=True):
        new = ask().text
        assert new != old
        assert {answer.status_code for answer in future.result()} == {200}
        assert {answer.text for answer in future.result()} <= {old, new}


def test_schemathesis_finds_no_server_error(workspace, service, tmp_path, monkeypatch):
    # Training would otherwise fetch the sentence encoder.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    workspace.expand([SEED], name="garden")
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("--config-file", Path(__file__).with_name("schemathesis.toml")),
        *("run", f"{service.origin}/openapi.json", "--header", f"Authorization: Bearer {service.token}"),
        *("--checks", "not_a_server_error", "--phases", os.environ.get("FUZZ_PHASES", "fuzzing"), "--seed", "1"),
        *("--max-examples", os.environ.get("FUZZ_EXAMPLES", "10"), "--generation-database", "none"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
    print(run.stdout, run.stderr)
    assert run.returncode == 0
