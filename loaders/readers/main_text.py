"""The main text of a page.

trafilatura finds an article, but on a thread or a listing it may keep one post or panel and lose the rest. Such pages
keep all their text instead, less the menus and other furniture.

A page counts as an article when its schema.org or Open Graph type says so, and nothing in its address or markup points
to a forum or a shop. On a page that says nothing, trafilatura's choice stands unless it would lose a post.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from lxml import etree

from termweave.loaders.readers.markup import Element, names_of, visible_text

_ARTICLE = re.compile(r"Article|BlogPosting|^article$")
_THREAD = re.compile(r"DiscussionForumPosting|SocialMediaPosting|QAPage")
_LISTING = re.compile(r"^(?:Product|Offer|JobPosting|RealEstateListing|product.*)$")
_THREAD_URL = re.compile(
    r"forum|/threads?/|/topic/|/t/|viewtopic|showthread|/comments/|/questions/|/discussion|"
    r"//(?:community|discuss|boards?|answers)\.",
    re.IGNORECASE,
)
_POST = re.compile(r"post(?!al|er)|message|comment|reply|response|answer|(?<![a-z])msg", re.IGNORECASE)
_PRICE = re.compile(r"price|add-?to-?(?:cart|basket)|listing|(?:product|item)[-_]*desc", re.IGNORECASE)
_FURNITURE_TAGS = ("nav", "aside", "footer", "header", "label", "dialog")
_FURNITURE = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|sidebar|footer|contentinfo|masthead|banner|breadcrumbs?|pagination|"
    r"pagenav|cookies?|consent|newsletter|share|sharing|social|related|recommended|advert|ads?|promo|signature|sig|"
    r"postprofile|userinfo|userextras|copyright|login|modal|toolbar)(?![a-z])"
)
_FORUM = re.compile(
    r" (?:postbit|post_?body|postcontainer|bbWrapper|message-?[bB]ody|messageText|bbp-reply|topic-post|cPost|"
    r"forum-?post|wpforo-post)"
)
_REPLY = re.compile(
    r" (?:(?:post|topic|thread)[-_]?)?(?:reply|response|answer)(?:[-_]*(?:body|content|text|item))?(?= |$)", re.I
)
_SHOP = re.compile(r" (?:single-product|product-description)")
_CLASSES: Any = etree.XPath("//@class", smart_strings=False)
_NEVER_TEXT = ("script", "style", "svg", "template", "iframe", "select", "textarea", "button")
_NAMED: Any = etree.XPath("/html/body/descendant::*[@class or @id or @itemprop]")
_BETWEEN_LINKS = " \t\r\n\xa0|/>»›·•,-–[]()"
_SHORTEST_POST = 20
_SHORTEST_ARTICLE = 500


def is_thread(tree: Element, url: str | None, types: set[str]) -> bool:
    """Look for any sign of a forum. `types` are what the page calls itself in schema.org and Open Graph terms."""
    if any(map(_THREAD.search, types)) or _THREAD_URL.search(url or ""):
        return True
    classes = " ".join(["", *_CLASSES(tree)])
    # Readers comment on an article, but reply or respond to a post. A comment form has a "reply" button or title.
    has_replies = len(_REPLY.findall(classes)) > 1 and " comment" not in classes
    return has_replies or bool(_FORUM.search(classes))


def main_text(tree: Element, *, types: set[str], doubtful: bool) -> str:
    """Give the main text. `doubtful` is what `is_thread` says."""
    _prune(tree)
    thread = any(map(_THREAD.search, types))
    listing = any(map(_LISTING.search, types))
    # Many publishing systems call every page an article, so that yields to any sign of a forum or a shop.
    doubtful = doubtful or bool(_SHOP.search(" ".join(["", *_CLASSES(tree)])))
    article = _article(tree) if not doubtful and any(map(_ARTICLE.search, types)) else None
    if article and len(article) >= _SHORTEST_ARTICLE:
        return article
    named = [(element, names_of(element)) for element in _NAMED(tree)]
    own = _own_letters(tree)
    posts = _posts(named, own)
    rest = visible_text(tree, mark_quotes=bool(posts), leave_out=frozenset(_furniture(tree, named, posts, own)))
    if rest and (thread or listing or (doubtful and posts)):
        return rest
    article = _article(tree) if article is None else article
    at_stake = posts + [element for element, names in named if _PRICE.search(names)]
    too_short = len(article) < max(_SHORTEST_ARTICLE, len(rest) / 2)
    if rest and (too_short or any(_is_lost(element, article, rest) for element in at_stake[:200])):
        return rest
    return article


def _prune(tree: Element) -> None:
    """Drop what is never main text. trafilatura copies and searches the tree many times, so this speeds it up."""
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)
    etree.strip_tags(tree, "img", "source", "picture", "input", "link", "meta")
    for menu in list(tree.iter("nav", "footer", "aside")):
        # An end tag that was forgotten can leave the whole page inside one of these.
        if next(menu.iter("h1", "main", "article", "blockquote"), None) is None and len(menu.findall(".//p")) < 3:
            menu.clear(keep_tail=True)


def _article(tree: Element) -> str:
    document = _extractor()(tree)
    return visible_text(document.body) if document else ""


@cache
def _extractor() -> Callable[[Element], Any]:
    # On import it tries urllib3's SOCKS support, which warns when it is not installed. Nothing is fetched here.
    with warnings.catch_warnings(action="ignore"):
        from trafilatura import bare_extraction
        from trafilatura.settings import Extractor

    return partial(bare_extraction, options=Extractor(output_format="python", fast=True, comments=False))


def _posts(named: list[tuple[Element, str]], own: dict[Element, int]) -> list[Element]:
    """Find blocks named like a post or a comment that come more than once, with words of their own."""
    blocks = [
        (element, (element.tag, re.sub(r"\d+", "", name[0])))
        for element, names in named
        if own[element] >= _SHORTEST_POST and _POST.search(names) and element.tag != "form"
        if (name := [word for word in names.split() if _POST.search(word)])
    ]
    counts = Counter(kind for _, kind in blocks)
    return [element for element, kind in blocks if counts[kind] > 1]


def _furniture(
    tree: Element, named: list[tuple[Element, str]], posts: list[Element], own: dict[Element, int]
) -> Iterator[Element]:
    """Yield menus, side bars and lists of links. A wrapper that merely has such a name is spared."""
    suspects = list(tree.iter(*_FURNITURE_TAGS))
    suspects += [element for element, names in named if _FURNITURE.search(names.lower())]
    heading = tree.find(".//h1")
    spared = set() if heading is None else set(heading.iterancestors())
    for post in posts:
        if post.tag not in _FURNITURE_TAGS and not _FURNITURE.search(names_of(post).lower()):
            spared.update(post.iterancestors("div", "section", "main", "td", "table"))
    for element in suspects:
        if element.tag == "nav" or (
            (element not in spared or element.tag == "header") and 2 * own[element] <= own[tree]
        ):
            yield element
    for element in tree.iter("ul", "ol", "div", "p", "td", "li"):
        if len(element) > 1 and not own[element] and element not in spared and not _POST.search(names_of(element)):
            yield element


def _own_letters(tree: Element) -> dict[Element, int]:
    """Count the characters of words that each element holds outside links."""
    counts: dict[Element, int] = {}
    for element in reversed(list(tree.iter())):
        own = 0
        if element.tag != "a" or element.get("href") is None:
            own = len((element.text or "").strip(_BETWEEN_LINKS))
            for child in element:
                own += counts[child] + len((child.tail or "").strip(_BETWEEN_LINKS))
        counts[element] = own
    return counts


def _is_lost(element: Element, article: str, rest: str) -> bool:
    """Say whether the longest line of an element is outside the furniture and yet not in the article."""
    line = max(visible_text(element).splitlines(), key=len, default="")[:60]
    return len(line) >= _SHORTEST_POST and line in rest and line not in article
