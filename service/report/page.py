"""Write the report: one page with no script, whose only style is named by its hash."""

import base64
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from termweave.service.analysis.term_scores import TermScores
from termweave.service.expansion.expand import Expansion
from termweave.service.expansion.topic import Topic
from termweave.service.report import findings

_FOLDER = Path(__file__).with_name("templates")
THEME = _FOLDER / "theme.css"
"""The colours and type that the explorer shares."""
# Control characters, and the marks that reorder text.
_HIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render(
    topic: Topic,
    expansion: Expansion | None,
    scores: TermScores,
    *,
    name: str | None,
    snippets: int,
    title: str | None,
) -> str:
    """Return the page. It describes the corpus, and the `expansion` if there is one."""
    style = "".join(file.read_text(encoding="utf-8") for file in (THEME, _FOLDER / "report.css"))
    page = _templates.get_template("report.html").render(
        findings.gather(topic, expansion, scores, reference=name, snippets=snippets),
        title=title,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    return _HIDDEN.sub("\ufffd", page)


def marked(pieces: Sequence[str]) -> Markup:
    """Escape a text of which every second piece is a match.

    >>> str(marked(["<b>", "Fires", "</b> and fireworks"]))
    '&lt;b&gt;<mark>Fires</mark>&lt;/b&gt; and fireworks'
    """
    return Markup().join(Markup("<mark>{}</mark>").format(text) if at % 2 else text for at, text in enumerate(pieces))


def _formatted(form: str) -> Any:
    return lambda value: "–" if value is None else format(value, form)


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"marked": marked, "number": _formatted(","), "percent": _formatted(".0%")}
