"""Show how time and memory grow from 20,000 posts to 200,000.

    python benchmarks/scaling.py CORPUS.jsonl.gz SEED

The posts are 50-word pieces of a large corpus, drawn with a fixed seed, so their vocabulary grows as real text's does.
"""

import argparse
import gzip
import json
import random
import tempfile
from pathlib import Path

from measure import TERMWEAVE, measure, table

WORDS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("seed")
    parser.add_argument("--posts", type=int, nargs=2, default=[20_000, 200_000])
    options = parser.parse_args()
    with gzip.open(options.corpus, "rt", encoding="utf-8") as lines:
        texts = (json.loads(line)["text"].split() for line in lines)
        posts = [" ".join(words[at : at + WORDS]) for words in texts for at in range(0, len(words) - WORDS, WORDS)]
    posts = random.Random(0).sample(posts, max(options.posts))

    results = []
    for count in options.posts:
        with tempfile.TemporaryDirectory() as scratch:
            source, where = Path(scratch, "posts.jsonl"), ("--workspace", Path(scratch, "workspace"))
            source.write_text("".join(json.dumps({"text": post}) + "\n" for post in posts[:count]), encoding="utf-8")
            run = measure(*TERMWEAVE, "run", source, "--seed", options.seed, *where)
            expand = measure(*TERMWEAVE, "expand", options.seed, *where)
            results.append([run.seconds, run.megabytes, expand.seconds, expand.megabytes])
    rows = [
        [f"{count:,}", *(f"{value:,.1f}" for value in row)] for count, row in zip(options.posts, results, strict=True)
    ]
    rows.append(["growth", *(f"{large / small:.1f}x" for small, large in zip(*results, strict=True))])
    table(["Posts", "`run` seconds", "`run` MB", "`expand` seconds", "`expand` MB"], rows)


if __name__ == "__main__":
    main()
