"""Which column of a table holds the text, and which the title, id, author, source, date and labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import AmbiguousError, NoTextError

# Each role's usual names, best first, without case, spaces or punctuation.
_NAMES = {
    "text": "text fulltext body content contents message selftext comment description tweet post review abstract "
    "summary document article transcript sentence msg rawcontent messagetext messagebody bodytext textbody "
    "commenttext commentbody posttext postbody postcontent tweettext reviewtext reviewbody articletext textcontent",
    "title": "title subject headline heading posttitle threadtitle",
    "id": "id idstr docid documentid messageid commentid tweetid reviewid postid articleid recordid uuid guid",
    "author": "author authorname authorusername username userscreenname screenname user userusername sender from "
    "creator poster byline authorid userid",
    "source": "source sourcename site sitename channel channelname domain forum subreddit",
    "url": "url link permalink uri sourceurl pageurl",
    "date": "date datetime timestamp createdat createdutc created published publishedat publisheddate datepublished "
    "pubdate publicationdate postedat posted postdate dateposted sentat sent ts createddate datecreated time year",
    "label": "label labels category categories class tags",
}
_ROLES = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_WRAPPER = re.compile(r"^(_source|data|fields|attributes|properties|meta|metadata)\.")
_LISTED = 30


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Spell a column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def role_of(name: str) -> str | None:
    """Say what a column of this name usually holds."""
    return _ranked(name)[0] or None


def _ranked(name: str) -> tuple[str, int]:
    return _ROLES.get(plain(_WRAPPER.sub("", name)), ("", 0))


def chosen(options: ReadOptions) -> dict[str, str]:
    """Give the columns that the user named, by role."""
    named = {role: getattr(options, f"{role}_column", None) for role in _NAMES}
    return {role: name for role, name in named.items() if name is not None}


class Columns:
    """For each role, the columns to try in turn. Chosen from names and a sample of rows."""

    def __init__(self, sample: Sequence[Mapping[str, Any]], options: ReadOptions) -> None:
        self._chosen = chosen(options)
        self.known: set[str] = set()
        self.roles: dict[str, list[str]] = {role: [] for role in _NAMES}
        self.has_others = False
        """Whether some row may have a column that fills no role."""
        self.guessed = False
        """Whether the text column was picked by its contents, for want of a usual name."""
        names = list(dict.fromkeys(name for row in sample for name in row))
        self.learn(names)
        for role, name in self._chosen.items():
            if name and not self.roles[role]:
                raise AmbiguousError(f"There is no column {name!r} for --{role}-column. It has {_list(names)}.")
        if "text" not in self._chosen:
            self._choose_text(names, sample)
        self._find_others()

    def learn(self, names: Iterable[str]) -> None:
        """Take in columns that the sample did not have."""
        for name in sorted(set(names) - self.known):
            self.known.add(name)
            roles = [role for role, wanted in self._chosen.items() if wanted and plain(wanted) == plain(name)]
            if not roles and (usual := role_of(name)) and usual not in self._chosen:
                roles = [usual]
            for role in roles:
                self.roles[role].append(name)
                self.roles[role].sort(key=lambda name: (name not in self._chosen.values(), _ranked(name)[1]))
        self._find_others()

    def _find_others(self) -> None:
        # Only the host of an address is used, so the address itself is one of the others.
        self.filling = [names for role, names in self.roles.items() if names and role != "url"]
        """The candidates for each role that has any."""
        self.has_others = bool(self.known - {names[0] for names in self.filling})

    def _choose_text(self, names: list[str], sample: Sequence[Mapping[str, Any]]) -> None:
        usual = self.roles["text"]
        if usual and plain(usual[0]) == "text":
            # A column called text wins. Another, such as a summary, stands in only if the two never disagree.
            self.roles["text"] = [name for name in usual if name == usual[0] or not _overlap([usual[0], name], sample)]
            return
        taken = {name for role, columns in self.roles.items() if role != "text" for name in columns}
        values = {name: _strings(name, sample) for name in names if name not in taken}
        length = {name: fmean(map(len, strings)) for name, strings in values.items() if strings}
        prose = [name for name in length if fmean(map(_words, values[name])) >= 3]
        named = [name for name in usual if name in length]
        if any(name in prose for name in named):
            named = [name for name in named if name in prose]
        if named:
            longest = max(length[name] for name in named)
            rivals = named + [name for name in prose if name not in named and length[name] > 2 * longest]
            if len(rivals) > len(named) or _overlap(named, sample):
                raise _ambiguous(rivals, names)
            self.roles["text"] = named
            return
        if not prose and (usual or self.roles["title"]):
            self.roles["text"] = [name for name in usual if not any(row.get(name) for row in sample)]
            if self.roles["text"] or self.roles["title"]:
                return
        candidates = prose or list(length)
        if not candidates:
            raise NoTextError(f"No column holds text. It has {_list(names)}; name one with --text-column.")
        if len(candidates) > 1:
            raise _ambiguous(candidates, names)
        self.roles["text"], self.guessed = candidates, True


def _strings(name: str, sample: Sequence[Mapping[str, Any]]) -> list[str]:
    """Give a column's values that have letters in them, if most of its values do."""
    filled = [row[name] for row in sample if row.get(name) not in (None, "")]
    texts = ["\n".join(map(str, value)) if _is_lines(value) else value for value in filled]
    strings = [text[:10_000] for text in texts if isinstance(text, str) and re.search(r"[^\W\d_]", text)]
    return strings if 2 * len(strings) >= len(filled) else []


def _is_lines(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(line, str) for line in value)


def _words(text: str) -> float:
    # Scripts written without spaces have about two characters to a word.
    return len(re.findall(r"(?<!\S)[^\w\s]*[^\W\d_]", text)) + len(re.findall("[\u0e00-\u0eff\u3040-\u9fff]", text)) / 2


def _overlap(names: list[str], sample: Sequence[Mapping[str, Any]]) -> bool:
    """Say whether some row has different text in two of these columns."""
    return any(len({str(row[name]).strip() for name in names if row.get(name)} - {""}) > 1 for row in sample)


def _ambiguous(candidates: list[str], names: list[str]) -> AmbiguousError:
    return AmbiguousError(
        f"The text could be in {_list(candidates, 'or')}. Name one with --text-column. The columns are {_list(names)}."
    )


def _list(names: list[str], last: str = "and") -> str:
    shown = [repr(name[:60]) for name in names[:_LISTED]]
    if len(names) > _LISTED:
        shown.append(f"{len(names) - _LISTED:,} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown) or "none"
