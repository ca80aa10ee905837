from termweave.service import Workspace


def test_a_word_that_every_subject_uses_names_no_topic(tmp_path):
    subjects = ["wheat barley maize harvest", "tanker harbour cargo vessel", "bond coupon lender yield"]
    texts = []
    for number in range(240):
        words = subjects[number % 3].split()
        first, second = words[number % 4], words[(number + 1 + number // 12 % 3) % 4]
        texts.append(f"In April the {first} of {number} and the {second} rose. The {first} is up by one pct in April.")
    workspace = Workspace(tmp_path / "news", workers=1)
    workspace.add({"text": text} for text in texts)
    workspace.build(phrases=False, count_repeats=True, encoder="none", dimensions=16, epochs=1)
    assert {"april", "pct"} <= set(workspace.rank("tfidf", top=3)["term"])
    named = {term for name in workspace.communities()["name"] for term in name.split(", ")}
    assert named | set(workspace.network(top=6).nodes["term"]) <= set(" ".join(subjects).split())
