"""The query language: words, quoted phrases, AND, OR, NOT and brackets."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from termweave.loaders.errors import InputError

MOST_DEPTH = 100
_OPERATORS = ("AND", "OR", "NOT")
_LEXEME = re.compile(r'["“”][^"“”]*["“”]?|[()]|[^\s()"“”]+')


@dataclass(frozen=True)
class Operation:
    """An operator and what it applies to."""

    operator: Literal["AND", "OR", "NOT"]
    operands: tuple["Query", ...]


Query: TypeAlias = str | Operation
"""A string is a word or a phrase."""


def parse(text: str) -> Query:
    """Parse a query. NOT binds tightest, then AND, then OR; words side by side are joined by AND.

    >>> parse('tax "credit card"')
    Operation(operator='AND', operands=('tax', 'credit card'))
    """
    lexemes = _LEXEME.findall(text)[::-1]

    def fail(problem: str) -> InputError:
        return InputError(f'The query {text[:200]!r} {problem}. Write it like: tax AND ("credit card" OR loan) NOT fee')

    def either(depth: int) -> Query:
        operands = [both(depth)]
        while lexemes and lexemes[-1] == "OR":
            lexemes.pop()
            operands.append(both(depth))
        return Operation("OR", tuple(operands)) if operands[1:] else operands[0]

    def both(depth: int) -> Query:
        operands = [single(depth)]
        while lexemes and lexemes[-1] not in ("OR", ")"):
            if lexemes[-1] == "AND":
                lexemes.pop()
            operands.append(single(depth))
        return Operation("AND", tuple(operands)) if operands[1:] else operands[0]

    def single(depth: int) -> Query:
        if depth > MOST_DEPTH:
            raise fail(f"is nested more than {MOST_DEPTH} deep")
        if not lexemes:
            raise fail("ends where a word should follow")
        lexeme: str = lexemes.pop()
        if lexeme == "NOT":
            return Operation("NOT", (single(depth + 1),))
        if lexeme == "(":
            inner = either(depth + 1)
            if not lexemes:
                raise fail("has a bracket that is not closed")
            lexemes.pop()
            return inner
        if lexeme in ("AND", "OR", ")"):
            raise fail(f"has {lexeme} where a word should be")
        if lexeme[0] in '"“”':
            if len(lexeme) < 2 or lexeme[-1] not in '"“”':
                raise fail("has a quotation mark that is not closed")
            return lexeme[1:-1]
        if lexeme in ("and", "or", "not"):
            raise fail(f"has a lower-case {lexeme!r}: write {lexeme.upper()} for the operator, or quote the word")
        if "*" in lexeme or (lexeme[0] == "-" and lexeme[1:2].isalpha()):
            raise fail(
                f"has {lexeme!r}, but wildcards and a leading minus are not supported: use OR and NOT, or quote it"
            )
        return lexeme

    query = either(0)
    if lexemes:
        raise fail("has a bracket that was not opened")
    return query


def quote(term: str) -> str:
    """Write a word or phrase so that `parse` reads it back as one."""
    plain = re.fullmatch(r'[^\s()"“”*-][^\s()"“”*]*', term) and term.upper() not in _OPERATORS
    return term if plain else '"' + re.sub('["“”]', " ", term) + '"'


def phrases(query: Query, *, positive: bool | None = None) -> Iterator[str]:
    """Yield the words and phrases of a query: all, or those that a match must hold (or must lack)."""
    if isinstance(query, str):
        if positive is not False:
            yield query
        return
    flipped = not positive if query.operator == "NOT" and positive is not None else positive
    for operand in query.operands:
        yield from phrases(operand, positive=flipped)


def write(query: Query, word: Callable[[str], str] = quote, operators: Mapping[str, str] | None = None) -> str:
    """Write a query as `parse` reads it, or in another language, given its way to write a `word` and its `operators`.

    >>> write(parse('tax ("credit card" OR loan) NOT fee'))
    'tax AND ("credit card" OR loan) AND NOT fee'
    """
    if isinstance(query, str):
        return word(query)
    operands = [
        f"({write(part, word, operators)})"
        if isinstance(part, Operation) and part.operator != "NOT"
        else write(part, word, operators)
        for part in query.operands
    ]
    operator = (operators or {}).get(query.operator, query.operator)
    return f"{operator} {operands[0]}" if query.operator == "NOT" else f" {operator} ".join(operands)


def listed(phrases: Sequence[str]) -> tuple[str, ...]:
    """Tidy seeds or excluded terms as they were typed. One string is one phrase."""
    typed = [phrases] if isinstance(phrases, str) else phrases
    return tuple(dict.fromkeys(" ".join(phrase.strip('"').split()) for phrase in typed))
