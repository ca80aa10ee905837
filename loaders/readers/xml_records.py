"""XML that is a list of records. It is streamed twice: once to find the element that is a record, once to read."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lxml import etree

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.decoding import chunks, encoding_of
from termweave.loaders.readers.files import ExpansionError, File, too_large
from termweave.loaders.readers.nested import read_values
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Skip, UnreadableError

Path: TypeAlias = tuple[str, ...]
"""The names of an element and of those around it, outermost first."""

# An element with such children is a run of text, not a record.
_PROSE = frozenset(("p", "para", "br", "div", "b", "i", "em", "strong", "span", "sup", "sub"))
_PARAGRAPHS = ("{*}p", "{*}para", "{*}br", "{*}div", "{*}li", "{*}title", "{*}head")
# About what a parsed element takes in memory, less its characters.
_ELEMENT_SIZE = 400


@dataclass
class _Outline:
    counts: Counter[Path] = field(default_factory=Counter)
    characters: Counter[Path] = field(default_factory=Counter)
    """Of all the elements at a path, with what is inside them."""
    largest: Counter[Path] = field(default_factory=Counter)
    """The memory that the largest of them would take."""
    with_text: set[Path] = field(default_factory=set)
    """Those that have a child or an attribute with a usual name for text, or text of their own and an author."""

    def repeats(self, path: Path) -> bool:
        return self.counts[path] > max(1, self.counts[path[:-1]]) and _PROSE.isdisjoint(path)


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield the file's records, numbered from 1."""
    encoding = encoding_of(file, options.encoding)
    outline = _outline(_events(file, encoding), options)
    wanted = _record_path(outline)
    if outline.largest[wanted] > limits.JSON_OBJECT:
        raise too_large(limits.JSON_OBJECT, "one parsed XML record")
    yield from read_values(file, lambda: enumerate(_records(_events(file, encoding), wanted), 1), options)
    others = [path for path in outline.counts if outline.repeats(path) and not _is_within(path, wanted)]
    for path in others:
        if not _is_within(wanted, path) and not any(other != path and _is_within(path, other) for other in others):
            reason = (
                f"{outline.counts[path]:,} <{path[-1]}> elements lie outside the records, which are <{wanted[-1]}>."
            )
            yield Skip(file.place.file, None, reason, broken=False)


def _events(file: File, encoding: str) -> Iterator[tuple[str, Any, Path]]:
    """Yield the start and the end of each element. Nothing is fetched, and libxml2 bounds what entities expand to."""
    parser: Any = etree.XMLPullParser(
        ("start", "end"),
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    path: Path = ()

    def ready() -> Iterator[tuple[str, Any, Path]]:
        nonlocal path
        for event, element in parser.read_events():
            if event == "start":
                path += (_name(element.tag),)
                if len(path) > limits.JSON_DEPTH:
                    raise UnreadableError(f"Nested more than {limits.JSON_DEPTH} levels deep, the limit.")
            yield event, element, path
            if event == "end":
                path = path[:-1]

    try:
        for number, piece in enumerate(chunks(file, encoding)):
            parser.feed((piece if number else piece.lstrip("\ufeff \t\r\n")).encode("utf-8", "replace"))
            yield from ready()
        parser.close()
    except etree.XMLSyntaxError as error:
        yield from ready()
        raise UnreadableError(f"Not valid XML, or past a limit, and the rest is not read: {error.msg}.") from error
    yield from ready()


def _outline(events: Iterator[tuple[str, Any, Path]], options: ReadOptions) -> _Outline:
    """Measure the elements at each path. A broken end is left for later."""
    outline = _Outline()
    characters = memory = 0
    starts: list[tuple[Path, int, int]] = []

    def is_text(name: str) -> bool:
        return plain(name) == plain(options.text_column) if options.text_column else role_of(name) == "text"

    def close() -> None:
        path, characters_before, memory_before = starts.pop()
        outline.characters[path] += characters - characters_before
        outline.largest[path] = max(outline.largest[path], memory - memory_before)

    try:
        for event, element, path in events:
            if event == "start":
                starts.append((path, characters, memory))
                outline.counts[path] += 1
                if len(outline.counts) > limits.XML_PATHS:
                    raise ExpansionError(f"More than {limits.XML_PATHS:,} kinds of XML element, the limit.")
                continue
            own = len((element.text or "").strip()) + sum(map(len, element.attrib.values()))
            characters += own
            memory += own + _ELEMENT_SIZE
            if is_text(path[-1]):
                outline.with_text.add(path[:-1])
            if path not in outline.with_text and element.attrib:
                names = list(map(_name, element.attrib))
                is_signed = bool((element.text or "").strip()) and "author" in map(role_of, names)
                if is_signed or any(map(is_text, names)):
                    outline.with_text.add(path)
            close()
            _forget(element)
    except Exception as error:
        if len(outline.counts) < 2 or isinstance(error, ExpansionError) or len(starts) >= limits.JSON_DEPTH:
            raise
    while starts:
        close()
    return outline


def _record_path(outline: _Outline) -> Path:
    """Choose the outermost element that repeats and holds much of the text; or else the file's one record."""
    paths = sorted(outline.counts, key=len)
    total = outline.characters[paths[0]]
    repeated = [path for path in paths if outline.repeats(path)]
    for candidates, share in (([path for path in repeated if path in outline.with_text], 0.1), (repeated, 0.5)):
        if large := [path for path in candidates if outline.characters[path] >= share * total]:
            outermost = [path for path in large if not any(path[:end] in large for end in range(len(path)))]
            return max(outermost, key=outline.characters.__getitem__)
    with_text = [path for path in paths if path in outline.with_text]
    innermost = [path for path in paths if outline.characters[path] == total and _PROSE.isdisjoint(path[1:])][-1]
    return max(with_text, key=outline.characters.__getitem__, default=innermost)


def _records(events: Iterator[tuple[str, Any, Path]], wanted: Path) -> Iterator[Any]:
    for event, element, path in events:
        if event == "end":
            if path == wanted:
                value = _value(element)
                fields = value if isinstance(value, dict) else {"text": value} if value else {}
                yield _attributes(element, "") | fields
            if path == wanted or not _is_within(path, wanted):
                _forget(element)


def _value(element: Any) -> Any:
    """Give an element as JSON would have it: its text, or an object in which a repeated child is a list."""
    is_prose = any(_name(child.tag) in _PROSE or (child.tail or "").strip() for child in element)
    if not len(element) or (element.text or "").strip() or (is_prose and not _has_fields(element)):
        for paragraph in element.iterdescendants(*_PARAGRAPHS):
            paragraph.tail = f"\n\n{(paragraph.tail or '').lstrip()}"
        return "".join(element.itertext()).strip()
    children: dict[str, list[Any]] = {}
    fields: dict[str, Any] = {}
    for child in element:
        name, value = _name(child.tag), _value(child)
        if isinstance(value, dict) or (not value and child.attrib):
            value = _attributes(child, "") | (value or {})
        else:
            fields |= _attributes(child, f"{name}.")
        children.setdefault("text" if name in _PROSE else name, []).append(value)
    for name, values in children.items():
        # A reply is one of a list even when it is the only one, which the name around it shows.
        is_list = len(values) > 1 or (isinstance(values[0], dict) and _name(element.tag) in _plurals(name))
        fields[name] = values if is_list else values[0]
    return fields


def _has_fields(element: Any) -> bool:
    return role_of(_name(element.tag)) != "text" and any(role_of(_name(child.tag)) for child in element)


def _plurals(name: str) -> tuple[str, ...]:
    return f"{name}s", f"{name[:-1]}ies", f"{name}ren"


def _attributes(element: Any, prefix: str) -> dict[str, str]:
    return {f"{prefix}{_name(key)}": value for key, value in element.attrib.items()}


def _name(tag: Any) -> str:
    return str(tag).rpartition("}")[2]


def _is_within(path: Path, outer: Path) -> bool:
    return path[: len(outer)] == outer


def _forget(element: Any) -> None:
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]
