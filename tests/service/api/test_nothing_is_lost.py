"""After any sequence of steps, no document or verdict is gone unasked, and no removed text is left."""

import os
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import polars as pl
from corpora import about
from folders import files_with
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from termweave.service import InputError, LossError, ReadOptions, Workspace

WORDS = ["quorzle", "vlimbat", "snerfil"]
"""Each is in one file only, and names it."""
words = st.sampled_from(WORDS)
kills = st.none() | st.integers(0, 45)
"""How many changes to the disk a step makes before it is killed."""


def texts_of(word):
    return {about(word, "rocket", noun) for noun in ("orbit", "comet")}


class Casework(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.root = Path(mkdtemp())
        for number, word in enumerate(WORDS):
            rows = "".join(f"{number}-{row},{text},someone\n" for row, text in enumerate(sorted(texts_of(word))))
            (self.root / f"{number}.csv").write_text(f"id,text,who\n{rows}")
        self.workspace = Workspace(self.root / "workspace")
        self.workspace.add([{"text": about("rocket", "orbit", "planet")}, {"text": about("oven", "flour")}])
        self.held, self.removed, self.verdicts, self.originals = set(), set(), [], []
        self.ingest(WORDS[0], None, None)
        self.workspace.expand(["rocket"], name="e")

    def teardown(self):
        if hasattr(self, "root"):
            shutil.rmtree(self.root)

    @contextmanager
    def killed_after(self, changes):
        """Leave the folder as a kill would: as it was just before that change. Gives whether the step was killed."""
        path, frozen, seen, killed = self.workspace.path, self.root / "frozen", [], []

        def counted(change):
            def run(*args, **kwargs):
                seen.append(change)
                if len(seen) - 1 == changes:
                    killed.append(shutil.copytree(path, frozen))
                return change(*args, **kwargs)

            return run

        with patch.multiple(os, **{name: counted(getattr(os, name)) for name in ("replace", "unlink", "fsync")}):
            yield killed
        if killed:
            self.workspace.close()
            shutil.rmtree(path)
            self.workspace = Workspace(frozen.rename(path))

    def holds(self, word):
        return texts_of(word) <= set(self.workspace.documents()["text"])

    @rule(word=words, author=st.sampled_from([None, "who"]), kill=kills)
    def ingest(self, word, author, kill):
        with self.killed_after(kill) as killed:
            self.workspace.ingest(self.root / f"{WORDS.index(word)}.csv", options=ReadOptions(author_column=author))
        self.removed.discard(word)
        if not killed or self.holds(word):
            self.held.add(word)

    @precondition(lambda self: self.held)
    @rule(data=st.data(), kind=st.sampled_from(["document", "term"]), accepted=st.booleans(), kill=kills)
    def judge(self, data, kind, accepted, kill):
        word = data.draw(st.sampled_from(sorted(self.held)))
        subject = word if kind == "term" else self.workspace.show(f"{WORDS.index(word)}-0")["hash"].item()
        with self.killed_after(kill) as killed:
            self.workspace.judge("e", [(kind, subject, accepted)])
        if not killed or len(self.workspace.judgements("e", history=True)) > len(self.verdicts):
            self.verdicts.append((subject, accepted))

    @precondition(lambda self: self.held)
    @rule(data=st.data(), yes=st.booleans(), kill=kills)
    def remove(self, data, yes, kill):
        word = data.draw(st.sampled_from(sorted(self.held)))
        source = f"{WORDS.index(word)}.csv"
        try:
            with self.killed_after(kill) as killed:
                self.workspace.remove(source, yes=yes)
        except LossError:
            assert files_with(word, self.workspace.path / "judgements") or files_with(
                word, self.workspace.path / "expansions"
            )
            shutil.rmtree(self.root / "frozen", ignore_errors=True)
            return
        if killed:
            with suppress(InputError):  # It had finished.
                self.workspace.remove(source, yes=yes)
        self.held.remove(word)
        self.removed.add(word)
        if yes:
            self.verdicts = [verdict for verdict in self.verdicts if verdict[0] != word]

    @rule(kill=kills)
    def build_and_expand(self, kill):
        with self.killed_after(kill):
            self.workspace.expand(name="e")

    @rule()
    def go_on_in_a_copy(self):
        self.originals.append((self.workspace, set(self.held), list(self.verdicts)))
        self.workspace = Workspace(shutil.copytree(self.workspace.path, self.root / f"copy{len(self.originals)}"))

    @invariant()
    def nothing_is_gone_unasked(self):
        for workspace, held, verdicts in (*self.originals, (self.workspace, self.held, self.verdicts)):
            texts = [text for text in workspace.documents()["text"] if any(word in text for word in WORDS)]
            assert sorted(texts) == sorted(text for word in held for text in texts_of(word))
            history = workspace.judgements("e", history=True)
            assert history.select(pl.coalesce("hash", "subject"), "accepted").rows() == verdicts

    @invariant()
    def no_removed_text_is_left(self):
        for word in self.removed:
            assert files_with(word, self.workspace.path) == []


TestCasework = Casework.TestCase
TestCasework.settings = settings(max_examples=10, stateful_step_count=14, phases=[Phase.generate])
