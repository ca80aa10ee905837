"""The writer of each format."""

from collections.abc import Callable

from termweave.service.expansion.exports import lucene, tables, yara_rules
from termweave.service.expansion.exports.export import Export

WRITERS: dict[str, Callable[[Export], str]] = {
    "lucene": lucene.query_lines,
    "elasticsearch": lucene.request_body,
    "yara": yara_rules.rules,
    "csv": tables.csv,
    "list": tables.plain_list,
}
