"""PDF text. Each file is opened in a process of its own, so that one which crashes or stalls PDFium is only skipped."""

import json
import re
import subprocess
from collections.abc import Iterator
from functools import partial

from termweave.loaders.processes import TooMuchMemoryError, run_bounded
from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.files import File
from termweave.loaders.readers.hyphens import mend
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Deferred, Item, NoTextError, Record, UnreadableError, real_title

_COST = 2 * limits.MB
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(Z|[+-]\d\d'?\d\d)?")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file as one record."""
    yield deferred_pdf(Record(file.place, None, None), file.read(limits.WHOLE_FILE, "a PDF"))


def deferred_pdf(record: Record, data: bytes) -> Deferred:
    """Put off the extraction of a PDF."""
    return Deferred(record, partial(_with_pdf, data=data), max(len(data), _COST))


def _with_pdf(record: Record, *, data: bytes) -> Record:
    try:
        run = run_bounded(f"{__package__}.pdf_process", data, seconds=limits.PDF_SECONDS, memory=limits.PDF_MEMORY)
    except TooMuchMemoryError as error:
        most = limits.megabytes(limits.PDF_MEMORY)
        raise UnreadableError(f"Needs more than {most} of memory to read, the limit. Split it.") from error
    except subprocess.TimeoutExpired as error:
        raise UnreadableError(f"Takes more than {limits.PDF_SECONDS} seconds to read, the limit. Split it.") from error
    if b"ModuleNotFoundError" in run.stderr:
        raise ImportError(run.stderr.decode(errors="replace").splitlines()[-1])
    if run.returncode:
        raise UnreadableError("The PDF is damaged.")
    found = json.loads(run.stdout)
    if "error" in found:
        raise UnreadableError(found["error"])
    if not found["text"].strip():
        raise NoTextError("The PDF has no text layer. If it is a scan, run OCR on it first.")
    date = None
    if stamp := _DATE.match(found["CreationDate"]):
        date = date_if_clear(f"{stamp[1]}T{stamp[2] or '000000'}{stamp[3] or ''}".replace("'", ""))
    title = real_title(found["Title"])
    return record._replace(text=mend(found["text"]), title=title, author=found["Author"], date=date or record.date)
