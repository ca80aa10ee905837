"""Make a virtual environment, and install into it with uv: `python scripts/install.py .venv --editable .`

uv unpacks in parallel and compiles nothing ahead of use, so it is several times as quick as pip. It reads none of
pip's settings, so those that say where packages come from are handed on. This runs before anything is installed, and
may import only the standard library.
"""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

_UV_NAMES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
_SECTIONS = ("global", "install", ":env:")
"""Of pip's settings. A later one overrides an earlier one."""


def install(folder: Path, arguments: list[str]) -> None:
    """Run `uv pip install` with these arguments in the environment `folder`, and leave a pip there for the user."""
    scripts = sysconfig.get_path("scripts", "venv", {"base": str(folder.absolute())})
    python = str(Path(scripts, "python"))
    # Giving a new environment its own pip takes seconds, so this Python's pip serves if it has one.
    has_pip = find_spec("pip") is not None
    if not (folder / "pyvenv.cfg").exists():
        venv.create(folder, with_pip=not has_pip, symlinks=os.name == "posix")
    pip = [sys.executable if has_pip else python, "-m", "pip", "--disable-pip-version-check"]
    search_path = os.pathsep.join([scripts, *os.get_exec_path()])
    if not shutil.which("uv", path=search_path):
        subprocess.run([*pip, "--python", str(folder), "install", "--quiet", "uv"], check=True)
    settings = _pip_settings(subprocess.check_output([*pip, "config", "list"], text=True))
    command = [str(shutil.which("uv", path=search_path)), "pip", "install", "--quiet", "--python", str(folder)]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.append("--no-index")
    subprocess.run([*command, "pip", *arguments], env=_uv_variables(settings) | dict(os.environ), check=True)


def _pip_settings(listing: str) -> dict[str, str]:
    """Read the lines of `pip config list`, such as global.index-url='...'."""
    values = dict(line.split("=", 1) for line in listing.splitlines())
    return {
        key.removeprefix(f"{section}."): ast.literal_eval(value)
        for section in _SECTIONS
        for key, value in values.items()
        if key.startswith(f"{section}.")
    }


def _uv_variables(settings: Mapping[str, str]) -> dict[str, str]:
    variables = {name: " ".join(settings.get(key, "").split()) for key, name in _UV_NAMES.items()}
    # pip passes over a folder that is missing, where uv stops.
    links = [link for link in variables["UV_FIND_LINKS"].split() if "://" in link or Path(link).exists()]
    variables["UV_FIND_LINKS"] = ",".join(links)
    return {name: value for name, value in variables.items() if value}


if __name__ == "__main__":
    print(f"Installing into {sys.argv[1]}...", file=sys.stderr)
    try:
        install(Path(sys.argv[1]), sys.argv[2:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # pip or uv has said why.
