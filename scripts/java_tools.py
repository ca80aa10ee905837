"""Find Java and Maven, or fetch them from the conda-forge channel into the user's cache."""

import asyncio
import os
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

CACHE = user_cache_path("termweave") / "neo4j"
_SUPPORTED_JAVA = {"17", "21"}


def java_home() -> Path:
    """The folder of a Java that Neo4j 5.26 runs on."""
    named = os.environ.get("JAVA_HOME")
    for java in (shutil.which("java"), named and shutil.which("java", path=Path(named) / "bin")):
        if java:
            shown = subprocess.run([java, "-XshowSettings:properties", "-version"], capture_output=True, text=True)
            settings = dict(re.findall(r"(\S+) = (.*)", shown.stderr))
            if settings.get("java.specification.version") in _SUPPORTED_JAVA:
                return Path(settings["java.home"])
    home = _from_conda_forge("openjdk", "17.*") / "lib" / "jvm"
    _trust_as_python_does(home)
    return home


def maven() -> Path:
    """The `mvn` program."""
    return Path(shutil.which("mvn") or _from_conda_forge("maven", "3.*") / "bin" / "mvn")


def _trust_as_python_does(home: Path) -> None:
    """A fetched Java has its own list of certificate authorities, which lacks those of a company's proxy."""
    bundle, store = ssl.get_default_verify_paths().cafile, home / "lib" / "security" / "jssecacerts"
    if bundle and not store.exists():
        subprocess.run([home / "bin" / "java", Path(__file__).with_name("TrustStore.java"), bundle, store], check=True)


def _from_conda_forge(package: str, version: str) -> Path:
    prefix = CACHE / package
    with FileLock(CACHE / f"{package}.lock"):
        if not (prefix / "complete").exists():
            print(f"Fetching {package} {version} from conda-forge into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(package, version, prefix))
            (prefix / "complete").touch()
    return prefix


async def _install(package: str, version: str, prefix: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [f"{package} {version}"],
        gateway=rattler.Gateway(cache_dir=CACHE / "channel"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if package == "maven":  # It runs on the Java of `java_home`, so it needs no second one.
        records = [record for record in records if record.name.normalized == package]
    await rattler.install(records, prefix, cache_dir=CACHE / "packages", show_progress=False)
