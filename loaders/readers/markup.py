"""Parse HTML, and write out the text that a browser would show."""

import re
from typing import Any, TypeAlias

from lxml import etree, html

from termweave.loaders.readers import limits
from termweave.loaders.readers.files import too_large
from termweave.loaders.readers.records import NoTextError, UnreadableError

Element: TypeAlias = Any
"""An lxml element. Its stubs do not describe lxml.html."""

# The last five are from trafilatura's output.
_BLOCK_NAMES = (
    "address article aside blockquote caption center dd details dialog div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table tr ul "
    "head item list quote row"
)
_UNSEEN_NAMES = "title script style template svg canvas iframe object audio video noframes"
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_UNSEEN = frozenset(_UNSEEN_NAMES.split())
_CELLS = frozenset(("td", "th", "cell", "button", "label"))
_LONGEST_NOTICE = 300
_PAGE_END = re.compile(r"</(?:html|body|HTML|BODY)\s*>")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SHOWN_LATER = re.compile(r"spoiler|description|tab-?pane", re.IGNORECASE)
_INLINE_MEDIA = re.compile(r";base64,[A-Za-z0-9+/=]{100,}")
_SPACE = re.compile(r"[ \t\r\n\f]+")
_LINE_EDGES = re.compile(r" *\n *")
_BLANK_LINES = re.compile(r"\n\s*\n")


def parse(markup: str) -> Element:
    """Parse a page or a fragment, refusing one past the limits."""
    if len(markup) > limits.PAGE:
        markup = _INLINE_MEDIA.sub("", markup)
    if len(markup) > limits.PAGE:
        raise too_large(limits.PAGE, "a web page")
    if markup.count("<") > limits.TAGS:
        raise UnreadableError(f"More than {limits.TAGS:,} tags, the limit for a web page. Split it.")
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=html.HtmlElement))
    # Browsers show what follows a stray end tag of the page, where libxml2 would drop it.
    markup = _PAGE_END.sub("", markup).replace("\0", "")
    tree = etree.fromstring(markup.encode("utf-8", "replace"), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise UnreadableError(f"Tags are nested more than {limits.TAG_DEPTH:,} deep, the limit.")
    if tree is None:
        raise NoTextError("No text.")
    # A reading above its word would stand in the middle of it.
    etree.strip_elements(tree, "rt", "rp", "rtc", with_tail=False)
    # Some forums put the whole thread in <noscript>. A short one only asks the reader to turn scripts on.
    for fallback in list(tree.iter("noscript")):
        fallback.tag = "div" if len(visible_text(fallback)) > _LONGEST_NOTICE else "template"
    return tree


def visible_text(root: Element, *, mark_quotes: bool = False, leave_out: frozenset[Element] = frozenset()) -> str:
    """Give an element's text, with a blank line between paragraphs and, if asked, ">" before quoted lines.

    >>> visible_text(parse("<p>a <b>b</b><br>c<script>d</script><blockquote>e</blockquote>"), mark_quotes=True)
    'a b\\nc\\n\\n> e'
    """
    paragraphs: list[str] = []
    pieces: list[str] = []
    quotes = preformatted = 0

    def add(text: str | None) -> None:
        if text:
            pieces.append(text if preformatted else _SPACE.sub(" ", text))

    def end_paragraph() -> None:
        text = "".join(pieces).strip()
        pieces.clear()
        if text:
            if not preformatted:
                text = _BLANK_LINES.sub("\n\n", _LINE_EDGES.sub("\n", re.sub("  +", " ", text)))
            paragraphs.append(re.sub(r"(?m)^", ">" * min(quotes, 9) + " ", text) if quotes and mark_quotes else text)

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag = element.tag
        step = 1 if event == "start" else -1
        if tag in _BLOCKS and (pieces or tag == "pre"):
            end_paragraph()
        elif tag in _CELLS:
            pieces.append(" ")
        preformatted += step * (tag == "pre")
        quotes += step * (tag == "blockquote")
        if step < 0:
            if element is not root:
                add(element.tail)
        elif element is not root and (tag in _UNSEEN or element in leave_out or _is_hidden(element)):
            walker.skip_subtree()
        elif tag in ("br", "lb"):
            pieces.append("\n")
        else:
            add(element.text)
    end_paragraph()
    return "\n\n".join(paragraphs)


def _is_hidden(element: Element) -> bool:
    # Pages hide their whole body until a script has run, and tabs and spoilers until a click.
    hidden = element.get("hidden") is not None or _HIDING.search(element.get("style") or "")
    return bool(hidden) and element.tag not in ("html", "body") and not _SHOWN_LATER.search(names_of(element))


def names_of(element: Element) -> str:
    """Give the words by which a page's author named an element."""
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')} {element.get('itemprop', '')}"
