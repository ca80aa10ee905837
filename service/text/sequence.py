"""Documents as runs of vocabulary ids."""

from dataclasses import dataclass

from termweave.service.compute.arrays import Ints, take_runs


@dataclass(frozen=True)
class Sequence:
    """One document after another."""

    ids: Ints
    offsets: Ints
    sentences: Ints
    """A number that the items of one sentence share."""

    def select(self, documents: Ints) -> "Sequence":
        """Keep some documents."""
        taken, offsets = take_runs(self.offsets, documents)
        return Sequence(self.ids[taken], offsets, self.sentences[taken])
