"""Audit a found set: draw a random sample of it and of the rest, and report what the verdicts on that sample show."""

import getpass
import math
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from termweave.loaders.errors import InputError
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask, hash_numbers
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import log, saved
from termweave.service.expansion.log import Event
from termweave.service.expansion.saved import Saved, now
from termweave.service.expansion.topic import Topic
from termweave.service.review import bounds, sampling
from termweave.service.review.bounds import Stratum
from termweave.service.review.found import found_set
from termweave.service.review.statement import statement
from termweave.service.storage.settings import require_at_least
from termweave.service.storage.stamps import digest

WANTED_RECALL = 0.75
_GROWTH = 1.1
"""Larger samples are tried in steps of this factor."""


def draw(topic: Topic, name: str, *, size: int, seed: int, author: str | None) -> pl.DataFrame:
    """Draw a sample and record it. While the set and the seed stay the same, a larger `size` adds to that sample."""
    require_at_least("size", size, sampling.STRATA)
    corpus, build = topic.snapshot.corpus, topic.build
    with corpus.folder.working(corpus.hash):
        expansion = saved.load(corpus.folder, name)
        last = next(reversed(expansion.events("audit")), None)
        frame = saved.read_table(corpus.folder, name, last["frame"]) if last and last["seed"] == seed else None
        if last and frame is not None and not any(_changes(corpus, build, expansion, last, frame).values()):
            event = last
        else:
            frame = _frame(topic, expansion)
            event = {
                "event": "audit",
                "number": last["number"] + 1 if last else 1,
                "seed": seed,
                "run": len(expansion.runs),
                "frame": saved.write_table(corpus.folder, name, frame),
                "sample": [],
            }
        # The audit's number is part of the seed, or a later one would inherit the lots that an earlier one left.
        keys = hash_numbers(frame["hash"])
        drawn = sampling.draw(
            frame["stratum"].to_numpy(), keys, size, seed=int(digest([seed, event["number"]])[:15], 16)
        )
        if len(drawn) > len(event["sample"]) or event is not last:
            event = event | {
                "sample": frame["hash"].gather(drawn).to_list(),
                "time": now(),
                "author": author or getpass.getuser(),
            }
            log.append(saved.open_log(corpus.folder, name), event)
    return _blind(corpus, event["sample"])


def unjudged(corpus: Corpus, expansion: Saved) -> pl.DataFrame:
    """List the documents of the last sample that have no verdict yet."""
    judged = {item.hash for item in expansion.in_force()}
    sample = corpus.current(pl.Series(_last(expansion)["sample"], dtype=pl.String))
    return _blind(corpus, [digest for digest in sample if digest not in judged])


def report(corpus: Corpus, build: Build, expansion: Saved, *, want: float = WANTED_RECALL) -> dict[str, Any]:
    """Return the last audit's figures. While any of its sample is unjudged, it has bounds but no estimates."""
    if not 0 < want <= 1:
        raise InputError(f"--want is a recall above 0 and at most 1, such as 0.8; not {want}.")
    event = _last(expansion)
    frame = saved.read_table(corpus.folder, expansion.name, event["frame"])
    verdicts = {item.hash: item.accepted for item in expansion.in_force() if item.hash}
    sample = frame.filter(pl.col("hash").is_in(pl.Series(event["sample"], dtype=pl.String).implode()))
    sample = sample.with_columns(corpus.current(sample["hash"]))
    sample = sample.with_columns(verdict=pl.Series(list(map(verdicts.get, sample["hash"])), dtype=pl.Boolean))
    accepted = int(frame.filter(stratum=sampling.KNOWN)["found"].sum())
    strata = [_stratum(frame.filter(stratum=at), sample.filter(stratum=at)) for at in range(sampling.STRATA)]
    known, size = Stratum(accepted, accepted, accepted), int(frame["found"].sum())
    found, rest = [known, strata[0]], strata[1:]
    is_whole = not sample["verdict"].null_count()
    hits, missed = (sum(stratum.estimate for stratum in part) for part in (found, rest))
    changes = _changes(corpus, build, expansion, event, frame)
    figures = {
        "name": expansion.name,
        **{key: event[key] for key in ("number", "run", "seed", "time", "author")},
        "documents": len(frame),
        "found": size,
        "judged_before": len(frame.filter(stratum=sampling.KNOWN)),
        "sample": len(sample),
        "unjudged": sample["verdict"].null_count(),
        "disputed": len({item.hash for item in expansion.disputes()} & set(sample["hash"])),
        "confidence": bounds.LEVEL,
        "precision": round(hits / size, 3) if is_whole and size else None,
        "precision_low": _down(bounds.least(found) / size) if size else None,
        "recall": round(hits / (hits + missed), 3) if is_whole and hits + missed else None,
        "recall_low": _down(bounds.least_recall(found, rest)),
        "missed": round(missed) if is_whole else None,
        "missed_high": bounds.most(rest),
        "wanted_recall": want,
        "more_verdicts": _more_verdicts(known, strata, want) if is_whole else None,
        "changed": any(changes.values()),
        **changes,
        "strata": [{"stratum": "found" if at == 0 else f"rest {at}"} | vars(one) for at, one in enumerate(strata)],
    }
    return figures | {"statement": statement(figures)}


def _last(expansion: Saved) -> Event:
    if events := expansion.events("audit"):
        return events[-1]
    raise InputError(f"{expansion.name} has no audit. Draw one with `termweave audit draw --name {expansion.name}`.")


def _frame(topic: Topic, expansion: Saved) -> pl.DataFrame:
    """Return each document's `hash`, whether it is `found`, and its `stratum`."""
    corpus, units = topic.snapshot.corpus, topic.build.units
    found = found_set(corpus, topic.build, expansion.runs[-1], expansion.in_force())
    chances = (
        expit(topic.posterior().group_logits)[units.group_of] if topic.focus.is_seeded else np.zeros(len(units.copies))
    )
    strata = sampling.stratify(found.is_found, found.judged_as == np.arange(len(chances)), chances)
    return pl.DataFrame({"hash": corpus.hashes, "found": found.is_found, "stratum": strata.astype(np.int8)})


def _changes(corpus: Corpus, build: Build, expansion: Saved, event: Event, frame: pl.DataFrame) -> dict[str, int]:
    """Count how today's documents and set differ from the audited ones, apart from the verdicts on the sample."""
    sampled = set(corpus.current(pl.Series(event["sample"], dtype=pl.String)))
    judgements = [item for item in expansion.in_force() if item.hash not in sampled]
    is_found = found_set(corpus, build, expansion.runs[-1], judgements).is_found
    was_held: Mask = corpus.among(frame["hash"])
    was_found = corpus.among(frame.filter("found")["hash"])
    return {
        "documents_added": int(np.sum(~was_held)),
        "documents_removed": len(frame) - int(np.sum(was_held)),
        "joined_the_set": int(np.sum(is_found & ~was_found)),
        "left_the_set": int(np.sum(was_found & ~is_found)),
    }


def _stratum(members: pl.DataFrame, sample: pl.DataFrame) -> Stratum:
    return Stratum(len(members), len(sample), int(sample["verdict"].sum()), sample["verdict"].null_count())


def _more_verdicts(known: Stratum, strata: list[Stratum], want: float) -> int | None:
    """Return about how many more verdicts would lift the bound to `want`, if each stratum kept its rate."""
    sizes, drawn = np.array([stratum.size for stratum in strata]), sum(stratum.sampled for stratum in strata)
    hits = known.size + strata[0].estimate
    if hits < want * (hits + sum(stratum.estimate for stratum in strata[1:])):
        return None
    total = drawn
    while True:
        counts = sampling.allocate(sizes, total).tolist()
        grown = [
            replace(one, sampled=count, relevant=round(one.relevant * count / max(one.sampled, 1)))
            for one, count in zip(strata, counts, strict=True)
        ]
        if bounds.least_recall([known, grown[0]], grown[1:]) >= want:
            return total - drawn
        if total >= sizes.sum():
            return None
        total = min(math.ceil(total * _GROWTH), int(sizes.sum()))


def _blind(corpus: Corpus, hashes: list[str]) -> pl.DataFrame:
    """Show documents whole, with no sign of their rank or of what found them."""
    wanted = corpus.current(pl.Series("hash", hashes, pl.String)).to_frame()
    rows = wanted.join(corpus.documents, on="hash", maintain_order="left")
    return corpus.with_texts(rows, "title", "text").select(
        "id", "title", "text", "hash", verdict=pl.lit(None, pl.String)
    )


def _down(share: float) -> float:
    return math.floor(share * 1000 + 1e-9) / 1000
