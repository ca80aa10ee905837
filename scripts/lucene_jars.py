"""Run queries on real Lucene, from Maven Central's jars."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from java_tools import CACHE, java_home, maven

POM = Path(__file__).with_name("lucene-pom.xml")
PROGRAM = Path(__file__).with_name("LuceneSearch.java")
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


class LuceneError(Exception):
    """Lucene refused a query."""


class Lucene:
    """An index in memory, with the standard analyser and the classic query parser."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout

    def index(self, texts: Sequence[str], field: str = "text") -> None:
        """Replace the documents."""
        self._ask("index", field, *texts)

    def search(self, query: str) -> set[int]:
        """Return the places among the texts of those that match. A query must name its field."""
        return set(map(int, self._ask("search", query)))

    def analyse(self, text: str) -> list[str]:
        """Return the tokens of a text."""
        return self._ask("analyse", text)

    def _ask(self, *words: str) -> list[str]:
        print(*(word.encode().hex() for word in words), sep=",", file=self._requests, flush=True)
        status, *answers = (bytes.fromhex(word).decode() for word in self._replies.readline().split(","))
        if status != "ok":
            raise LuceneError(status or "Java stopped.")
        return answers


@contextmanager
def running_lucene() -> Iterator[Lucene]:
    """Start Lucene, fetching it the first time."""
    folder = _compiled()
    command = [str(java_home() / "bin" / "java"), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    command += ["-cp", os.pathsep.join([str(folder), str(folder / "*")]), PROGRAM.stem]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Lucene(process)


def _compiled() -> Path:
    folder = CACHE.with_name("lucene") / hashlib.sha256(POM.read_bytes() + PROGRAM.read_bytes()).hexdigest()[:12]
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            home = java_home()
            fetch = [str(maven()), "--batch-mode", "--quiet", f"--file={POM}", _COPY_JARS]
            fetch += [f"-DoutputDirectory={folder}", f"-DmarkersDirectory={folder / 'markers'}"]
            subprocess.run(fetch, env={**os.environ, "JAVA_HOME": str(home)}, check=True)
            subprocess.run([home / "bin" / "javac", "-cp", folder / "*", "-d", folder, PROGRAM], check=True)
            (folder / "complete").touch()
    return folder
