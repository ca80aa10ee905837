"""Hand freed memory back to the system."""

import ctypes
import sys


def release() -> None:
    """glibc keeps the freed blocks of a long pass for small arrays, and the next step's large ones cannot use them."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
