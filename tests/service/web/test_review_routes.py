def test_from_seed_to_audited_result(client, workspace):
    assert client.post("/api/expansions", json={"name": "bread", "seeds": ["dough"], "width": "wide"}).is_success
    found = client.get("/api/expansions/bread/results").json()
    assert [row["id"] for row in found] == workspace.results("bread")["id"].to_list()
    assert client.post("/api/expansions/bread/seen", json={"hashes": [found[0]["hash"]]}).is_success
    assert client.get("/api/expansions/bread/results", params={"unseen": True}).json() == found[1:]
    assert client.get("/api/expansions/bread/results", params={"since_run": 1}).json() == []

    sample = client.post("/api/expansions/bread/audit", json={"size": 12}).json()
    assert client.get("/api/expansions/bread/next", params={"order": "audit"}).json() == sample[:1]
    for author, accepted in (("first", True), ("second", False)):
        verdicts = [{"kind": "document", "subject": row["id"], "accepted": accepted} for row in sample]
        body = {"verdicts": verdicts, "author": author}
        assert client.post("/api/expansions/bread/judgements", json=body).is_success
    assert len(client.get("/api/expansions/bread/disputes").json()) == 24
    audit = client.get("/api/expansions/bread/audit").json()
    assert (audit["sample"], audit["unjudged"], audit["disputed"], audit["precision"]) == (12, 0, 12, 0)
