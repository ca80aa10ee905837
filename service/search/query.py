"""The query language: words, quoted phrases, NEAR/n, AND, OR, NOT and brackets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from termweave.loaders.errors import InputError

MOST_DEPTH = 100
_OPERATORS = ("AND", "OR", "NOT")
_NEAR = re.compile(r"NEAR/([0-9]{1,6})", re.IGNORECASE)
_LEXEME = re.compile(r'["“”][^"“”]*["“”]?|[()]|[^\s()"“”]+')


@dataclass(frozen=True)
class Operation:
    """An operator and what it applies to."""

    operator: Literal["AND", "OR", "NOT"]
    operands: tuple["Query", ...]


@dataclass(frozen=True)
class Near:
    """One of the `left` words or phrases and one of the `right`, in either order, with at most `gap` words between."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    gap: int


Query: TypeAlias = str | Operation | Near
"""A string is a word or a phrase."""


def parse(text: str) -> Query:
    """Parse a query. NEAR binds tightest, then NOT, then AND, then OR; words side by side are joined by AND.

    >>> parse('tax "credit card"')
    Operation(operator='AND', operands=('tax', 'credit card'))
    """
    lexemes = _LEXEME.findall(text)[::-1]

    def fail(problem: str) -> InputError:
        return InputError(f'The query {text[:200]!r} {problem}. Write it like: tax AND ("credit card" OR loan) NOT fee')

    def any_of(depth: int) -> Query:
        operands = [both(depth)]
        while lexemes and lexemes[-1] == "OR":
            lexemes.pop()
            operands.append(both(depth))
        return Operation("OR", tuple(operands)) if operands[1:] else operands[0]

    def both(depth: int) -> Query:
        operands = [negated(depth)]
        while lexemes and lexemes[-1] not in ("OR", ")"):
            if lexemes[-1] == "AND":
                lexemes.pop()
            operands.append(negated(depth))
        return Operation("AND", tuple(operands)) if operands[1:] else operands[0]

    def negated(depth: int) -> Query:
        if depth > MOST_DEPTH:
            raise fail(f"is nested more than {MOST_DEPTH} deep")
        if lexemes[-1:] == ["NOT"]:
            lexemes.pop()
            return Operation("NOT", (negated(depth + 1),))
        query = single(depth)
        while lexemes and lexemes[-1].isupper() and (near := _NEAR.fullmatch(lexemes[-1])):
            lexemes.pop()
            query = Near(alternatives(query), alternatives(single(depth)), int(near[1]))
        return query

    def alternatives(query: Query) -> tuple[str, ...]:
        if isinstance(query, str):
            return (query,)
        if isinstance(query, Near) or query.operator != "OR":
            raise fail("has a side of NEAR that is not a word, a phrase, or several of them joined by OR")
        return tuple(phrase for operand in query.operands for phrase in alternatives(operand))

    def single(depth: int) -> Query:
        if not lexemes:
            raise fail("ends where a word should follow")
        lexeme: str = lexemes.pop()
        if lexeme == "(":
            inner = any_of(depth + 1)
            if not lexemes:
                raise fail("has a bracket that is not closed")
            lexemes.pop()
            return inner
        if lexeme in (*_OPERATORS, ")") or (lexeme.isupper() and _NEAR.fullmatch(lexeme)):
            raise fail(f"has {lexeme} where a word should be")
        if lexeme[0] in '"“”':
            if len(lexeme) < 2 or lexeme[-1] not in '"“”':
                raise fail("has a quotation mark that is not closed")
            return lexeme[1:-1]
        if lexeme in ("and", "or", "not") or _NEAR.fullmatch(lexeme):
            raise fail(f"has a lower-case {lexeme!r}: write {lexeme.upper()} for the operator, or quote the word")
        if "*" in lexeme or (lexeme[0] == "-" and lexeme[1:2].isalpha()):
            raise fail(
                f"has {lexeme!r}, but wildcards and a leading minus are not supported: use OR and NOT, or quote it"
            )
        return lexeme

    query = any_of(0)
    if lexemes:
        raise fail("has a bracket that was not opened")
    return query


def quote(term: str) -> str:
    """Write a word or phrase so that `parse` reads it back as one."""
    plain = re.fullmatch(r'[^\s()"“”*-][^\s()"“”*]*', term) and term.upper() not in _OPERATORS
    return term if plain and not _NEAR.fullmatch(term) else '"' + re.sub('["“”]', " ", term) + '"'


def phrases(query: Query, *, positive: bool | None = None) -> Iterator[str]:
    """Yield the words and phrases of a query: all, or those that a match must hold (or must lack)."""
    if not isinstance(query, Operation):
        if positive is not False:
            yield from [query] if isinstance(query, str) else (*query.left, *query.right)
        return
    flipped = not positive if query.operator == "NOT" and positive is not None else positive
    for operand in query.operands:
        yield from phrases(operand, positive=flipped)


def either(alternatives: Sequence[str]) -> Query:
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

    if isinstance(query, str):
        return word(query)
    if isinstance(query, Near):
        return near(query) if near else f"{operand(either(query.left))} NEAR/{query.gap} {operand(either(query.right))}"
    operands = list(map(operand, query.operands))
    operator = (operators or {}).get(query.operator, query.operator)
    return f"{operator} {operands[0]}" if query.operator == "NOT" else f" {operator} ".join(operands)


def listed(phrases: Sequence[str]) -> tuple[str, ...]:
    """Tidy seeds or excluded terms as they were typed. One string is one phrase."""
    typed = [phrases] if isinstance(phrases, str) else phrases
    return tuple(dict.fromkeys(" ".join(phrase.strip('"').split()) for phrase in typed))
