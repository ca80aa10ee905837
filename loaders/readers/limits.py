"""How much input is too much. docs/ingest.md states the same figures."""

MB = 1_000_000

DOCUMENT = 50 * MB
"""Characters in a document or a line, and bytes in a text file or a mail message."""
PAGE = 20 * MB
"""Bytes of HTML, whose parsed tree is many times larger."""
TAGS = 1_000_000
TAG_DEPTH = 2_048
"""Set by libxml2."""
PDF_MEMORY = 2_000 * MB
PDF_SECONDS = 120
CELLS = 50_000_000
"""Rows times columns in a sheet, empty cells included."""
WHOLE_FILE = 500 * MB
"""Bytes in a PDF, Word or Excel file, which its library may hold in memory."""
ID = 1_000
"""Characters in an id, author, source or label."""
FIELDS = 200
"""Other columns kept with one record."""
FIELD = 10_000
"""Characters in one of them."""
FIELD_NAME = 200
COLUMNS = 20_000
JSON_DEPTH = 100
ARCHIVE_DEPTH = 5
ARCHIVE_MEMBERS = 1_000_000
EXPANSION_FLOOR = 100 * MB
EXPANSION_RATIO = 200
"""A file may unpack to the floor plus this many times its size, counting every level inside it."""


def megabytes(size: int) -> str:
    """Spell a size for a message."""
    return f"{size // MB:,} MB"
