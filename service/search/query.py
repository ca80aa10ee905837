"""Read and write the query language, which docs/search.md describes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from termweave.loaders.errors import InputError
from termweave.service.search.lexemes import NEAR, Lexeme, QuerySyntaxError, lex
from termweave.service.search.nodes import (
    Exact,
    Field,
    Fuzzy,
    Near,
    Operation,
    Query,
    Sloppy,
    Term,
    TermsNear,
    Wildcard,
    terms,
)

__all__ = ["MOST_DEPTH", "Near", "Operation", "Query", "either", "listed", "parse", "phrases", "quote", "write"]

MOST_DEPTH = 100
MOST_EDITS = 2
"""As in Lucene. More would match most short words."""
_WILDCARD_IN_PHRASE = re.compile(r"\w\*|(?<!\\)\*\w|(?:^|\s)\*(?:\s|$)")


def parse(text: str) -> Query:
    """Parse a query. NEAR binds tightest, then NOT, then AND, then OR; words side by side are joined by AND.

    >>> parse('tax "credit card"')
    Operation(operator='AND', operands=('tax', 'credit card'))
    """
    try:
        return _Parser(text).whole()
    except QuerySyntaxError as error:
        example = 'tax AND ("credit card" OR loan) NOT fee'
        raise InputError(f"The query {text[:200]!r} {error}. Write it like: {example}") from error


class _Parser:
    def __init__(self, text: str) -> None:
        self._lexemes = list(lex(text))[::-1]
        self._in_field = False

    def whole(self) -> Query:
        query = self._any_of(0)
        if self._lexemes:
            raise QuerySyntaxError("has a bracket that was not opened")
        return query

    def _take(self, kind: str) -> Lexeme | None:
        return self._lexemes.pop() if self._lexemes and self._lexemes[-1].kind == kind else None

    def _any_of(self, depth: int) -> Query:
        operands = [self._all_of(depth)]
        while self._take("OR"):
            operands.append(self._all_of(depth))
        return Operation("OR", tuple(operands)) if operands[1:] else operands[0]

    def _all_of(self, depth: int) -> Query:
        operands = [self._negated(depth)]
        while self._lexemes and self._lexemes[-1].kind not in ("OR", ")"):
            self._take("AND")
            operands.append(self._negated(depth))
        return Operation("AND", tuple(operands)) if operands[1:] else operands[0]

    def _negated(self, depth: int) -> Query:
        if depth > MOST_DEPTH:
            raise QuerySyntaxError(f"is nested more than {MOST_DEPTH} deep")
        if self._take("NOT"):
            return Operation("NOT", (self._negated(depth + 1),))
        query = self._single(depth)
        while operator := self._take("NEAR"):
            gap = int(NEAR.sub(r"\1", operator.text))
            query = _near(_alternatives(query), _alternatives(self._single(depth)), gap)
        return query

    def _single(self, depth: int) -> Query:
        if self._take("("):
            inner = self._any_of(depth + 1)
            if not self._take(")"):
                raise QuerySyntaxError("has a bracket that is not closed")
            return inner
        if field := self._take("field"):
            if self._in_field:
                raise QuerySyntaxError(f"has the field {field.text}: inside another field")
            self._in_field = True
            value = self._single(depth)
            self._in_field = False
            return Field(field.text, value)
        is_exact = self._take("=")
        if not self._lexemes:
            raise QuerySyntaxError("ends where a word should follow")
        lexeme = self._lexemes.pop()
        if lexeme.kind not in ("quoted", "word"):
            raise QuerySyntaxError(f"has {lexeme.text} where a word should be")
        term = _phrase(lexeme) if lexeme.kind == "quoted" else _word(lexeme.text)
        if not is_exact:
            return term
        if not isinstance(term, str):
            raise QuerySyntaxError("has = before a wildcard or a ~, but an exact spelling can have neither")
        return Exact(term)


def _phrase(lexeme: Lexeme) -> str | Sloppy:
    if lexeme.suffix == "*" or (len(lexeme.text.split()) > 1 and _WILDCARD_IN_PHRASE.search(lexeme.text)):
        raise QuerySyntaxError("has a wildcard in a phrase, which is not supported: write steam NEAR/0 eng*")
    text = lexeme.text.replace(r"\*", "*")
    if "^" in lexeme.suffix:
        raise QuerySyntaxError(f"has {lexeme.suffix!r}, but boosts are not supported: leave out the ^")
    if lexeme.suffix and not re.fullmatch("~[0-9]{1,6}", lexeme.suffix):
        raise QuerySyntaxError(f"has {lexeme.suffix!r} after a phrase, where ~ takes a whole number of moves")
    return Sloppy(text, int(lexeme.suffix[1:])) if lexeme.suffix else text


def _word(text: str) -> Term:
    # In a URL, a question mark starts the parameters.
    is_wild = "*" in text or ("?" in text and not re.search(r"//|\.\w+/", text))
    if fuzzy := re.fullmatch(r"(.+)~([0-9.]*)", text):
        word, edits = fuzzy[1], fuzzy[2] or str(MOST_EDITS)
        if is_wild or edits not in map(str, range(MOST_EDITS + 1)):
            raise QuerySyntaxError(f"has {text!r}, but a fuzzy word takes ~1 or ~2, and no wildcard")
        return Fuzzy(word, int(edits))
    return Wildcard(text) if is_wild else text


def _alternatives(query: Query) -> tuple[Term, ...]:
    if isinstance(query, Term):
        return (query,)
    if not isinstance(query, Operation) or query.operator != "OR":
        raise QuerySyntaxError("has a side of NEAR that is not a word, a phrase, or several of them joined by OR")
    return tuple(term for operand in query.operands for term in _alternatives(operand))


def _near(left: tuple[Term, ...], right: tuple[Term, ...], gap: int) -> Near | TermsNear:
    plain_left, plain_right = (tuple(term for term in side if isinstance(term, str)) for side in (left, right))
    is_plain = (plain_left, plain_right) == (left, right)
    return Near(plain_left, plain_right, gap) if is_plain else TermsNear(left, right, gap)


def quote(term: str) -> str:
    """Write a word or phrase so that `parse` reads it back as one."""
    with suppress(QuerySyntaxError):
        # An apostrophe at the start could be closed by one in a later word.
        if not term.startswith(tuple("-'‘’‚[{=")) and term.upper() not in ("AND", "OR", "NOT", "TO"):
            return term if _Parser(term).whole() == term else _in_quotes(term)
    return _in_quotes(term)


def _in_quotes(text: str) -> str:
    return '"' + re.sub('["“”＂]', " ", text).replace("*", r"\*") + '"'


def phrases(query: Query, *, positive: bool | None = None) -> Iterator[str]:
    """Yield the plain words and phrases of a query: all, or those that a match must hold (or must lack)."""
    return (term for term in terms(query, positive=positive) if isinstance(term, str))


def either(alternatives: Sequence[Term]) -> Query:
    """Join words and phrases by OR."""
    return Operation("OR", tuple(alternatives)) if alternatives[1:] else alternatives[0]


def write(
    query: Query,
    word: Callable[[str], str] = quote,
    operators: Mapping[str, str] | None = None,
    near: Callable[[Near], str] | None = None,
) -> str:
    """Write a query as `parse` reads it, or in another language, given its `word`s, `operators` and way to say `near`.

    >>> write(parse('tax NEAR/5 ("credit card" OR loan) NOT fee'))
    'tax NEAR/5 ("credit card" OR loan) AND NOT fee'
    """

    def operand(part: Query) -> str:
        text = write(part, word, operators, near)
        return f"({text})" if isinstance(part, Operation) and part.operator != "NOT" else text

    match query:
        case str():
            return word(query)
        case Exact(text):
            return f"={quote(text)}"
        case Wildcard(pattern):
            return pattern
        case Fuzzy(text, edits):
            return f"{text}~{edits}"
        case Sloppy(phrase, slop):
            return f"{_in_quotes(phrase)}~{slop}"
        case Field(name, value):
            text = write(value, word, operators, near)
            return f"{name}:{text}" if isinstance(value, Term | Sloppy) else f"{name}:({text})"
        case Near() if near:
            return near(query)
        case Near(left, right, gap) | TermsNear(left, right, gap):
            return f"{operand(either(left))} NEAR/{gap} {operand(either(right))}"
    operands = list(map(operand, query.operands))
    operator = (operators or {}).get(query.operator, query.operator)
    return f"{operator} {operands[0]}" if query.operator == "NOT" else f" {operator} ".join(operands)


def listed(phrases: Sequence[str]) -> tuple[str, ...]:
    """Tidy seeds or excluded terms as they were typed. One string is one phrase."""
    typed = [phrases] if isinstance(phrases, str) else phrases
    return tuple(dict.fromkeys(" ".join(phrase.strip('"').split()) for phrase in typed))
