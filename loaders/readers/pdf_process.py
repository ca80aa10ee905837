"""The program that pdf.py runs: a PDF on standard input, and its text and metadata as JSON on standard output."""

import json
import sys

from termweave.loaders.readers import limits
from termweave.loaders.readers.hyphens import BREAK


def extract(data: bytes) -> dict[str, str]:
    """Give the text, with a blank line between pages, and the metadata; or else an `error`."""
    import pypdfium2

    pages, size = [], 0
    try:
        document = pypdfium2.PdfDocument(data)
        for page in document:
            pages.append(page.get_textpage().get_text_range().replace("\x02", BREAK).strip())
            page.close()
            if (size := size + len(pages[-1])) > limits.DOCUMENT:
                return {"error": f"Holds more than {limits.megabytes(limits.DOCUMENT)} of text, the limit. Split it."}
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        return {"error": "Encrypted. Save a copy without its password." if locked else "The PDF is damaged."}
    about = {key: document.get_metadata_value(key) for key in ("Title", "Author", "CreationDate")}
    return {"text": "\n\n".join(filter(None, pages)), **about}


if __name__ == "__main__":
    json.dump(extract(sys.stdin.buffer.read()), sys.stdout)
