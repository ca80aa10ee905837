"""Models fetched on one machine serve another that has no network. The first run downloads them."""

import json
import os
import socket
import subprocess
import sys

from corpora import topical

from termweave.service.vectors.encoder import ENGLISH, MULTILINGUAL, Encoder

PROGRAM = """
import json, sys
from termweave.service import Workspace
from termweave.service.classification import train
from termweave.service.vectors.encoder import MULTILINGUAL, Encoder

with Workspace("case", workers=1) as workspace:
    workspace.add(records := json.load(sys.stdin))
    built = workspace.build()
label = train(records).predict([{"id": "1", "text": "The rocket reached its orbit."}])["label"].item()
print(json.dumps([built["encoder"], label, Encoder(MULTILINGUAL).checksum]))
"""


def test_a_carried_folder_builds_and_classifies_with_the_network_refused(cli, tmp_path):
    rows = cli("fetch-models", tmp_path / "fetched", "--format", "json").rows
    assert len(rows) == 3
    assert cli("fetch-models", tmp_path / "fetched", "--format", "json").rows == rows
    carried = (tmp_path / "fetched").rename(tmp_path / "carried")
    assert not any(path.is_symlink() for path in carried.rglob("*"))

    with socket.socket() as closed:  # Bound and not listening, it refuses every connection.
        closed.bind(("127.0.0.1", 0))
        empty_caches = dict.fromkeys(("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "cache"))
        proxy = f"socks5h://127.0.0.1:{closed.getsockname()[1]}"
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM],
            input=json.dumps(topical(per_topic=8)),
            env=os.environ | empty_caches | {"TERMWEAVE_MODELS": str(carried), "TERMWEAVE_PROXY": proxy},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    assert "download" not in done.stderr
    assert json.loads(done.stdout) == [ENGLISH, "space", Encoder(MULTILINGUAL).checksum]
