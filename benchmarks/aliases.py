"""Plant code words in labelled corpora, and measure how high `aliases` and Word2Vec rank them.

    python benchmarks/aliases.py CORPUS.jsonl.gz... [--names annoctr.jsonl.gz]

A round draws topical nouns of 100 documents or more. In 5 to 50 of a noun's documents it is replaced by an invented
word, by an ordinary word of another topic whose own uses stay, or by a respelling. As many decoys are planted in the
same ways in place of other nouns. The measure is the planted word's mean reciprocal rank, given the noun.
"""

import argparse
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, permutations
from pathlib import Path

import numpy as np
import polars as pl
from measure import table

from termweave.service import Workspace
from termweave.service.build.stored import Build
from termweave.service.compute.linear import unit

KINDS = ("invented", "ordinary", "respelling")
SIZES = (5, 8, 12, 20, 32, 50)
NOUNS = 54
"""The most that are asked about in a round."""
LEAST_DOCUMENTS, LEAST_ORDINARY = 100, 30
TOPICAL_SHARE, TOPICAL_LIFT = 0.3, 3
"""This share of a topical noun's documents has one label, which is this many times the label's share of all."""
DEPTH = 100
"""A word below this rank scores nothing."""
LOOK_ALIKES = dict(zip("aeiostc", ("4а", "3е", "1", "0о", "5$", "7", "kс"), strict=True))
HAN = "[\u3400-\u9fff]"


@dataclass(frozen=True)
class Planting:
    noun: str
    word: str
    kind: str
    documents: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--names", type=Path, help="A corpus whose `mentions` give the real names of entities.")
    parser.add_argument("--seed", type=int, default=1, help="Of the first round. The constants were tuned on 0.")
    parser.add_argument("--rounds", type=int, default=2)
    options, rows = parser.parse_args(), []
    for corpus in options.corpora:
        ranks = pl.DataFrame(planted_ranks(corpus, range(options.seed, options.seed + options.rounds)))
        parts = {"all": ranks} | {kind: ranks.filter(kind=kind) for kind in KINDS}
        parts["5 to 8 documents"] = ranks.filter(pl.col("documents") <= 8)
        rows += [[corpus.name.split(".")[0], name, *summary(part)] for name, part in parts.items()]
    if options.names:
        rows.append([options.names.name.split(".")[0], "real names", *summary(pl.DataFrame(name_ranks(options.names)))])
    table(["Corpus", "Words", "Asked", "`aliases`", "95% interval", "Word2Vec"], rows)


def summary(ranks: pl.DataFrame) -> list[object]:
    ours = ranks["aliases"].to_numpy()
    low, high = np.percentile(np.random.default_rng(0).choice(ours, (2000, len(ours))).mean(axis=1), [2.5, 97.5])
    return [len(ours), f"{ours.mean():.2f}", f"{low:.2f} to {high:.2f}", f"{ranks['word2vec'].mean():.2f}"]


def read(corpus: Path) -> tuple[list[str], list[list[str]]]:
    rows = pl.read_ndjson(corpus, infer_schema_length=None).to_dicts()
    texts = [f"{row.get('title') or ''}\n{row['text'] or ''}".strip() for row in rows]
    return texts, [[row["label"]] if "label" in row else row["labels"] for row in rows]


def built(folder: str | Path, texts: list[str]) -> Workspace:
    workspace = Workspace(Path(folder, "workspace"))
    workspace.add({"id": str(at), "text": text} for at, text in enumerate(texts) if text)
    workspace.build(encoder="none")
    return workspace


def planted_ranks(corpus: Path, seeds: range) -> Iterator[dict]:
    texts, labels = read(corpus)
    with tempfile.TemporaryDirectory() as folder, built(folder, texts) as workspace:
        topics = topical_nouns(workspace, labels)
    for seed in seeds:
        planted, plantings = plant(texts, topics, random.Random(seed))
        with tempfile.TemporaryDirectory() as folder, built(folder, planted) as workspace:
            for planting in plantings:
                yield vars(planting) | reciprocal_ranks(workspace, planting.noun, [planting.word])


def topical_nouns(workspace: Workspace, labels: list[list[str]]) -> dict[str, tuple[str, int]]:
    """Return the label and the number of documents of each one-word term that belongs to a label."""
    corpus, build = workspace._builds.open()
    labels_of = [labels[int(name)] for name in corpus.documents["id"]]
    overall = Counter(label for held in labels_of for label in held)
    is_word = pl.col("text").str.contains(rf"^(?:\p{{L}}{{4,}}|{HAN}{{2,}})$")
    terms, topics = build.terms.with_row_index().filter(is_word, pl.col("documents") >= LEAST_ORDINARY), {}
    postings = build.tfidf.T.tocsr()
    for at, text, documents in terms.select("index", "text", "documents").iter_rows():
        counts = Counter(label for document in postings[[at]].indices for label in labels_of[document])
        for label, count in counts.most_common(1):
            if count / documents >= max(TOPICAL_SHARE, TOPICAL_LIFT * overall[label] / len(labels_of)):
                topics[text] = label, documents
    return topics


def plant(
    texts: list[str], topics: dict[str, tuple[str, int]], chance: random.Random
) -> tuple[list[str], list[Planting]]:
    """Return the changed texts, and the plantings that are no decoys."""
    texts, column = list(texts), pl.Series(texts).str.to_lowercase()
    common = [noun for noun, (_, documents) in topics.items() if documents >= LEAST_DOCUMENTS]
    nouns = chance.sample(common, min(2 * NOUNS, len(common)))
    spare = chance.sample(sorted(topics.keys() - nouns), len(topics) - len(nouns))
    sizes = cycle(size for size in SIZES for _ in KINDS)
    plantings = []
    for noun, kind, size in zip(nouns, cycle(KINDS), sizes):
        pattern = noun if re.match(HAN, noun) else rf"\b{noun}(?:e?s)?\b"
        holding = column.str.contains(pattern).arg_true().to_list()
        if len(holding) < 2 * size:  # Most of its uses are other forms.
            continue
        if kind == "ordinary":
            word = next(other for other in spare if topics[other][0] != topics[noun][0])
            spare.remove(word)
        else:
            made = invented(spare, chance) if kind == "invented" else respelt(noun, chance)
            word = next(new for new in made if new != noun and not column.str.contains(f"\\b{re.escape(new)}\\b").any())
        for at in chance.sample(holding, size):
            texts[at] = re.sub(pattern, lambda found, word=word: cased(word, found[0]), texts[at], flags=re.IGNORECASE)
        plantings.append(Planting(noun, word, kind, size))
    return texts, plantings[: len(plantings) // 2]


def invented(words: list[str], chance: random.Random) -> Iterator[str]:
    """Join the start of one word to the end of another, which gives a new word in any script."""
    while True:
        head, tail = chance.sample(words, 2)
        yield head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]


def respelt(noun: str, chance: random.Random) -> Iterator[str]:
    while True:
        at = chance.randrange(1, len(noun))
        head, letter, tail = noun[:at], noun[at], noun[at + 1 :]
        masked = [chance.choice(LOOK_ALIKES.get(old, old)) if chance.random() < 0.5 else old for old in noun[1:]]
        yield chance.choice(
            [noun[0] + "".join(masked), head + letter * 2 + tail, head[:-1] + letter + head[-1] + tail]
            + ([head + tail] if len(noun) > 4 else [])
        )


def cased(word: str, model: str) -> str:
    if model.isupper():
        return word.upper()
    return word.capitalize() if model[0].isupper() else word


def name_ranks(corpus: Path) -> Iterator[dict]:
    """Ask for each name of a malware, tool or group, and look for any other that a search for it does not find."""
    rows, names = pl.read_ndjson(corpus, infer_schema_length=None), defaultdict(set)
    for name, entity in (pair for mentions in rows["mentions"] for pair in mentions):
        if entity.startswith(("malware:", "tool:", "group:")) and re.search(r"\w", name):
            names[entity].add(name.strip().lower())
    with tempfile.TemporaryDirectory() as folder, built(folder, rows["text"].to_list()) as workspace:
        for name, others in other_names(workspace._builds.open()[1], names).items():
            yield reciprocal_ranks(workspace, name, others)


def other_names(build: Build, names: dict[str, set[str]]) -> dict[str, list[str]]:
    others = defaultdict(list)
    for listed in map(sorted, names.values()):
        signatures = dict(zip(build.index.signatures(listed), listed, strict=True))
        held = {f" {signature} ": name for signature, name in signatures.items() if build.index.count([name]).nnz}
        for one, other in permutations(held, 2):
            if one not in other and other not in one:
                others[held[one]].append(held[other])
    return others


def reciprocal_ranks(workspace: Workspace, term: str, wanted: list[str]) -> dict[str, float]:
    build = workspace._builds.open()[1]
    lists = {"aliases": workspace.aliases(term, top=DEPTH)["term"].to_list(), "word2vec": neighbours(build, term)}
    return {method: reciprocal_rank(build, ranked, wanted) for method, ranked in lists.items()}


def reciprocal_rank(build: Build, ranked: list[str], wanted: list[str]) -> float:
    if not ranked:
        return 0.0
    places = build.index.signatures(ranked).is_in(build.index.signatures(wanted).implode()).arg_true()
    return 1 / (places[0] + 1) if len(places) else 0.0


def neighbours(build: Build, term: str) -> list[str]:
    """Return the nearest entries by the build's Word2Vec."""
    own = build.entries_of([term])
    if not len(own):
        return []
    vectors = unit(build.vectors.words)
    cosines = vectors @ vectors[own[build.frequencies[own].argmax()]]
    cosines[own] = -np.inf
    return build.vocabulary.gather(np.argsort(-cosines)[:DEPTH]).to_list()


if __name__ == "__main__":
    main()
