"""Lemmas of English words that no tagger has seen: rare words, parts of URLs and the words of a query."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

_PLURAL = (("s", ""), ("ies", "y"), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"))
_TENSE = (("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))


@dataclass(frozen=True)
class Inflections:
    """The word lists of spaCy's English lemmatiser. Empty for other languages, whose words are all tagged."""

    nouns: frozenset[str] = frozenset()
    verbs: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
    irregular: dict[str, str] = field(default_factory=dict)

    def __contains__(self, word: str) -> bool:
        return word in self.nouns or word in self.verbs or word in self.others

    def guess(self, word: str) -> str:
        """Undo a plural or a tense. A word that is a noun or verb in its own right ("seed", "news") stays."""
        if not self.nouns:
            return word
        headword = word in self.nouns or word in self.verbs
        if not headword and word in self.irregular:
            return self.irregular[word]
        if word.endswith("s") and not word.endswith(("ss", "us")):
            stem = _undo(word, _PLURAL, self.nouns) or (None if headword else _undo(word, _PLURAL, self.verbs))
            coined = len(word) > 3 and word not in self and not word.endswith("is")
            return stem or (word[:-1] if coined else word)
        if not headword and word.endswith(("ed", "ing")):
            return _undo(word, _TENSE, self.verbs) or word
        return word

    def save(self, path: Path) -> None:
        """Write the lists as JSON."""
        path.write_text(json.dumps(vars(self), default=sorted, sort_keys=True), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        lists = json.loads(path.read_bytes())
        return cls(frozenset(lists["nouns"]), frozenset(lists["verbs"]), frozenset(lists["others"]), lists["irregular"])


def _undo(word: str, rules: tuple[tuple[str, str], ...], lemmas: frozenset[str]) -> str | None:
    stems = (word.removesuffix(ending) + base for ending, base in rules if word.endswith(ending))
    return next((stem for stem in stems if len(stem) > 2 and stem in lemmas), None)
