def test_identifiers_are_listed(client, workspace):
    workspace.add([{"id": "link", "text": "Buy dough at hxxps://flour[.]example/shop"}])
    rows = client.get("/api/identifiers", params={"q": "dough", "kind": "url"}).json()
    assert ("https://flour.example/shop", 1) in [(row["identifier"], row["documents"]) for row in rows]
    assert client.get("/api/identifiers", params={"kind": "planet"}).status_code == 422


def test_aliases_are_listed(client, workspace):
    rows = client.get("/api/aliases", params={"term": "dough", "top": 3}).json()
    assert len(rows) == 3
    assert rows == workspace.aliases("dough", top=3).to_dicts()
    assert client.get("/api/aliases", params={"term": "absent"}).status_code == 400
