"""Measure the classifiers on public corpora, by the splits that docs/benchmarks.md describes.

    python benchmarks/classification.py DATA many few
    python benchmarks/classification.py DATA published --methods auto bert roberta:3,1,1

DATA is a folder of agora2014_titles, banking77 and 20newsgroups as .jsonl.gz. Each result is a line of JSON.
"""

import argparse
import json
import re
import zlib
from pathlib import Path

import numpy as np
import polars as pl

from termweave.service.classification import Encoder, TrainOptions, evaluate, train
from termweave.service.classification.evaluation import pooled

FIGURES = ("accuracy", "f1", "top_1", "top_4", "abstained", "calibration_error")
SPLIT = ("banking77", "20newsgroups")
DRAWS = 3


def load(data: Path, name: str) -> pl.DataFrame:
    return pl.read_ndjson(data / f"{name}.jsonl.gz", infer_schema_length=None).drop("date", strict=False)


def agora(data: Path) -> pl.DataFrame:
    titles = load(data, "agora2014_titles")
    folds = [zlib.crc32(" ".join(re.findall("[a-z]+", title.lower())).encode()) % 5 for title in titles["text"]]
    return titles.with_columns(fold=pl.Series(folds))


def report(corpus: str, method: str, summaries: list[dict], **more: object) -> None:
    figures = {name: round(float(np.mean([summary[name] for summary in summaries])), 4) for name in FIGURES}
    print(json.dumps({"corpus": corpus, "method": method, **figures, **more}), flush=True)


def many(data: Path, methods: list[str], encoder: Encoder) -> None:
    """Train on all the examples. The seconds are those of the first fold; only a text's first use encodes it."""
    titles = agora(data)
    splits = {
        f"agora {column}": [
            [titles.filter((pl.col("fold") == fold) == test).select("text", label=column) for test in (False, True)]
            for fold in range(5)
        ]
        for column in ("label", "sublabel")
    }
    for name in SPLIT:
        splits[name] = [[load(data, name).filter(split=split) for split in ("train", "test")]]
    for method in methods or ("auto", "linear"):
        for name, folds in splits.items():
            parts, seconds = [], []
            for learnt, tested in folds:
                classifier = train(learnt, TrainOptions(method=method), encoder=encoder)
                parts.append(evaluate(classifier, tested))
                seconds.append(classifier.about["cpu_seconds"])
            report(name, method, [pooled(parts).summary], cpu_seconds=seconds[0])


def few(data: Path, methods: list[str], encoder: Encoder) -> None:
    """Train on five random examples a class. The rest of the training split is unlabelled; the test split is unseen."""
    for name in SPLIT:
        learnt, tested = (load(data, name).filter(split=split) for split in ("train", "test"))
        for method in methods or ("auto", "cosine", "svm"):
            summaries = []
            for draw in range(DRAWS):
                examples = learnt.sample(fraction=1, shuffle=True, seed=draw).group_by("label").head(5)
                classifier = train(examples, TrainOptions(method=method), unlabelled=learnt, encoder=encoder)
                summaries.append(evaluate(classifier, tested).summary)
            report(f"{name}, five a class", method, summaries, draws=[summary["accuracy"] for summary in summaries])


def published(data: Path, methods: list[str], _: Encoder) -> None:
    """Train each method from a cold start on four Agora folds, and test on fold 0. `bert:2,1` shortens a schedule."""
    titles = agora(data)
    learnt, tested = titles.filter(pl.col("fold") != 0), titles.filter(fold=0)
    for entry in methods or ("auto", "bert", "roberta", "lstm", "ulmfit"):
        method, _, epochs = entry.partition(":")
        classifier = train(learnt, TrainOptions(method=method, epochs=tuple(map(int, re.findall(r"\d+", epochs)))))
        times = {name: classifier.about[name] for name in ("cpu_seconds", "training_seconds")}
        report("agora fold 0", entry, [evaluate(classifier, tested).summary], **times, losses=classifier.losses)


def main() -> None:
    suites = {suite.__name__: suite for suite in (many, few, published)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="+", choices=suites)
    parser.add_argument("--methods", nargs="+", default=[])
    arguments, encoder = parser.parse_args(), Encoder()
    for suite in arguments.suites:
        suites[suite](arguments.data, arguments.methods, encoder)


if __name__ == "__main__":
    main()
