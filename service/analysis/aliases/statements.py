"""Where a text says outright that the term has another name."""

import numpy as np

from termweave.service.analysis.aliases.reading import Reading, Uses
from termweave.service.compute.arrays import Ints, Mask, spans
from termweave.service.text.tokens import Mark

_CUE = r"^(?i:aka|a\.k\.a\.?|alias|dubbed|nicknamed|codenamed|又称|又名|别名|简称|俗称)$"
_BEFORE_AS = r"^(?i:known|tracked|referred)$"
_FILLER = r"^(?i:also|as|to|or|and|which|is|are|was|sometimes|often|commonly|better|formerly|otherwise|the|group)$"
_SIGN = r"""^[-,/()\["'“”‘’（），、\]]+$"""
_NAME = r"^\p{Lu}|^[a-zA-Z]+[0-9]"
_LONGEST = 40
"""Tokens. A longer run of capitals is a heading or a table."""


def stated(reading: Reading, own: Uses, uses: Uses) -> tuple[Mask, Mask]:
    """Tell which uses are given as another name of the term, and which are names that a bracket or slash ties to it.

    A statement is a run of names, signs and filler words that holds the term and a cue such as "aka" or "known as".
    """
    size = len(reading.symbols)
    is_own = np.zeros(size, bool)
    is_own[spans(own.firsts, own.lasts + 1 - own.firsts)] = True
    is_as, is_sign, is_filler = reading.spelt("^(?i:as)$"), reading.spelt(_SIGN), reading.spelt(_FILLER)
    is_verb = reading.spelt(_BEFORE_AS) & (np.roll(is_as, -1) | np.roll(is_as, -2))
    is_cue = reading.spelt(_CUE) | is_verb
    is_name = reading.spelt(_NAME) & ~is_cue & ~is_filler & (reading.marks & Mark.STOPPED == 0)
    is_whole = ~(np.roll(is_name, 1)[uses.firsts] & is_name[uses.firsts]) & ~np.roll(is_name, -1)[uses.lasts]
    is_other = is_whole & ~is_own[uses.firsts] & ~is_own[uses.lasts]

    # The word on either side of a cue is a name too, whatever its case.
    words = np.flatnonzero(~(is_sign | is_filler))
    is_named = is_name.copy()
    is_named[words] |= (np.roll(is_cue[words], 1) | np.roll(is_cue[words], -1)) & ~is_cue[words]
    is_part = is_named | is_cue | is_filler | is_sign | is_own
    runs = np.cumsum(~is_part | (reading.marks & Mark.SENTENCE > 0), dtype=np.int32)
    statements = np.intersect1d(runs[is_cue], runs[is_own])
    statements = statements[np.searchsorted(runs, statements, "right") - np.searchsorted(runs, statements) <= _LONGEST]
    is_stated = np.isin(runs[uses.firsts], statements) & is_named[uses.firsts] & is_named[uses.lasts]

    is_link = reading.spelt(r"^[(/（]$")
    named = own.take(is_name[own.firsts])

    def linked(edges: Ints, step: int) -> Ints:
        return np.asarray(edges[is_link.take(edges + step, mode="clip")] + 2 * step)

    is_tied = np.isin(uses.firsts, linked(named.lasts, 1)) | np.isin(uses.lasts, linked(named.firsts, -1))
    return is_stated & is_other, is_tied & is_other & is_name[uses.firsts]
