import pytest
from fastapi.testclient import TestClient

from classification import topics
from termweave.service.web.app import create_app


@pytest.fixture(scope="module")
def client(workspace):
    return TestClient(create_app(workspace, "token"), "http://127.0.0.1/api", headers={"authorization": "Bearer token"})


def post(client, path, status=200, **body):
    response = client.post(f"/classifiers/{path}", json=body)
    assert response.status_code == status, response.text
    return response.json()


def test_train_predict_and_evaluate(client, workspace):
    trained = post(client, "topics/train", documents=topics.documents(5), encoder=False)
    assert (trained["approach"], trained["unlabelled"]) == ("propagation", 240)
    assert (workspace.path / "models" / "topics.model").is_file()
    assert trained in client.get("/classifiers").json()
    rows = post(client, "topics/predict", documents=["rocket orbit", {"id": "7", "text": "zzyqx"}], top=2)
    assert [(row["label"], row["abstained"]) for row in rows] == [("space", None), (None, "no known word")]
    assert len(post(client, "topics/predict", write=True)) == 240
    result = post(client, "topics/evaluate", documents=topics.documents(5, seed=1))
    assert result["summary"]["accuracy"] == 1
    assert len(result["classes"]) == len(result["top_n"]) == 3


def test_training_again_replaces_the_model(client):
    for seeds in ({"sky": ["rocket"]}, {"stars": ["rocket"]}):
        post(client, "seeded/train", seeds=seeds, method="linear")
        assert post(client, "seeded/predict", documents=["comet galaxy moon"])[0]["label"] in seeds


@pytest.mark.parametrize("name", ["..%2Fup", "%2E%2E", "a.b", "Upper", "x" * 65, "a%0A"])
def test_a_name_is_never_a_path(client, workspace, name):
    before = set(workspace.path.parent.rglob("*"))
    response = client.post(f"/classifiers/{name}/train", json={"documents": topics.documents(2), "method": "linear"})
    assert response.status_code in (404, 422)
    assert set(workspace.path.parent.rglob("*")) == before


def test_a_caller_cannot_name_a_file(client, tmp_path):
    (file := tmp_path / "labels.csv").write_text("text,label\nrocket,a\noven,b\n")
    post(client, "m/train", 422, documents=str(file))
    post(client, "m/train", 422, documents=topics.documents(2), encoder=str(tmp_path))
    assert "No document has a label" in post(client, "m/train", 400, documents=[str(file)])["detail"]


def test_mistakes_are_explained(client):
    assert "Train it first" in post(client, "absent/predict", 404, documents=["x"])["detail"]
    assert "no records" in post(client, "m/train", 400, documents=[])["detail"]
