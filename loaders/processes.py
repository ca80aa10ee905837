"""Run a helper program on input that may make it crash, stall or swell."""

import subprocess
import sys
import threading
from contextlib import suppress

_LOOK_SECONDS = 0.02


class TooMuchMemoryError(subprocess.SubprocessError):
    """The program passed its limit, and was ended."""


def run_bounded(module: str, data: bytes, *, seconds: float, memory: int) -> subprocess.CompletedProcess[bytes]:
    """Run a module as a program, with `data` on its standard input.

    Past `seconds` it is ended with `subprocess.TimeoutExpired`, and past `memory` bytes with `TooMuchMemoryError`.
    """
    import psutil

    command, pipe = [sys.executable, "-P", "-m", module], subprocess.PIPE
    ended, swollen = threading.Event(), threading.Event()

    def watch() -> None:
        with suppress(psutil.Error):
            while not ended.wait(_LOOK_SECONDS):
                # On Windows, an environment's python.exe only launches the real one.
                family = [watched, *(watched.children() if psutil.WINDOWS else ())]
                if sum(member.memory_info().rss for member in family) > memory:
                    swollen.set()
                    process.kill()

    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        try:
            watched = psutil.Process(process.pid)
            if sys.platform == "linux":  # A crash must not leave the user's text in a core file.
                watched.rlimit(psutil.RLIMIT_CORE, (0, 0))
            threading.Thread(target=watch, daemon=True).start()
            output, errors = process.communicate(data, timeout=seconds)
        finally:
            ended.set()
            process.kill()
    if swollen.is_set():
        raise TooMuchMemoryError
    return subprocess.CompletedProcess(command, process.returncode, output, errors)
