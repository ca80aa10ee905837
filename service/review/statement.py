"""An audit's result in plain words."""

import math
from collections.abc import Mapping
from typing import Any


def statement(audit: Mapping[str, Any]) -> str:
    """Return paragraphs that say what was audited, how, what it shows, and anything that limits it."""
    return "\n\n".join(filter(None, (_scope(audit), _findings(audit), _limits(audit), _next_step(audit))))


def _scope(audit: Mapping[str, Any]) -> str:
    from_set = audit["strata"][0]["sampled"]
    earlier = f" Earlier audits of this search: {audit['number'] - 1}." if audit["number"] > 1 else ""
    judged = f" The {audit['judged_before']:,} judged before the draw count as they were judged."
    return (
        f"The search {audit['name']!r} (run {audit['run']}) found {audit['found']:,} of {audit['documents']:,} "
        f"distinct documents. To test it, {audit['sample']:,} documents were drawn at random on {audit['time'][:10]}: "
        f"{from_set:,} from those found and {audit['sample'] - from_set:,} from the rest. They were shown without "
        f"saying which was which.{judged if audit['judged_before'] else ''}{earlier}"
    )


def _findings(audit: Mapping[str, Any]) -> str:
    is_none_seen = audit["missed"] == 0 and audit["missed_high"] > 0
    # A sample that holds no missed document would put the estimate at 100%, which a reader would take for a finding.
    recall, missed = (None, None) if is_none_seen else (audit["recall"], audit["missed"])
    sentences = [
        f"The search found at least {_percent(audit['recall_low'])} of the relevant documents{_estimated(recall)}.",
        f"It missed at most {audit['missed_high']:,} of them"
        + ("." if missed is None else f"; the best estimate is {missed:,}."),
    ]
    if is_none_seen:
        sentences.append("None of the sample from the rest was relevant, which does not show that none was missed.")
    if audit["found"]:
        sentences.append(
            f"At least {_percent(audit['precision_low'])} of what it found is relevant{_estimated(audit['precision'])}."
        )
    sentences.append(
        f"Each limit is given with {audit['confidence']:.0%} confidence: it comes from a method that is right for at "
        "least 19 samples in 20. The reviewers' verdicts are taken to be correct."
    )
    return " ".join(sentences)


def _limits(audit: Mapping[str, Any]) -> str:
    sentences = []
    if audit["unjudged"]:
        sentences.append(
            f"The audit is not finished: {audit['unjudged']:,} of the sample have no verdict. The limits assume the "
            "worst of those, and no estimate is given."
        )
    if audit["disputed"]:
        sentences.append(f"Reviewers disagree on {audit['disputed']:,} of the sample; the later verdict was used.")
    if audit["changed"]:
        sentences.append(
            "These figures are for the search as it was at the draw, and it has changed since. Documents added: "
            f"{audit['documents_added']:,}; removed: {audit['documents_removed']:,}; newly found: "
            f"{audit['joined_the_set']:,}; no longer found: {audit['left_the_set']:,}."
        )
    return " ".join(sentences)


def _next_step(audit: Mapping[str, Any]) -> str:
    wanted, more = f"at least {_percent(audit['wanted_recall'])}", audit["more_verdicts"]
    if audit["recall"] is None or more == 0:
        return ""
    if more is None:
        return f"At these rates no larger sample would show that {wanted} was found. That needs a better search."
    return f"To show that {wanted} was found would take about {more:,} more verdicts, if these rates held."


def _estimated(share: float | None) -> str:
    return "" if share is None else f"; the best estimate is {share:.0%}"


def _percent(share: float) -> str:
    """Round down, as a lower limit must."""
    return f"{math.floor(100 * share + 1e-9)}%"
