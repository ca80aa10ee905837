"""Run one of the analysts' named queries."""

import json
import math
from collections.abc import Mapping
from typing import Any

from termweave.cypher import NamedQuery, Parameter, library
from termweave.loaders.errors import InputError
from termweave.loaders.stores.answers import MAX_ROWS
from termweave.loaders.stores.base import Store
from termweave.loaders.stores.tokens import tokenise

_EXPECTED = {str: "text", int: "a whole number, 0 or more", float: "a number"}


def run_named(store: Store, name: str, parameters: Mapping[str, Any], *, timeout: float) -> list[dict[str, Any]]:
    """The rows of the query `name`."""
    query, values = prepare(name, parameters)
    return store.query(query.text(store.dialect), values, timeout=timeout, trusted=True)


def for_browser(name: str, parameters: Mapping[str, Any], workspace: str) -> str:
    """The query `name` with its values written in, as one statement to paste into Neo4j Browser."""
    query, values = prepare(name, parameters)
    return f"// {query.summary}\n{written_in(query, values | {'workspace': workspace})}"


def written_in(query: NamedQuery, values: Mapping[str, Any]) -> str:
    """A query's Cypher for Neo4j, with these values in place of their parameters."""
    literals = {f"${key}": _literal(value) for key, value in values.items()}
    tokens = tokenise(query.text("neo4j"))
    return "".join(
        literals.get(token.text, token.text) if token.kind == "parameter" else token.text for token in tokens
    )


def prepare(name: str, parameters: Mapping[str, Any]) -> tuple[NamedQuery, dict[str, Any]]:
    """The query `name` and its values. Those given as text are converted to each parameter's type; `top` 0 is all."""
    queries = library()
    if name not in queries:
        raise InputError(f"There is no query named {name!r}. Choose from: {', '.join(queries)}.")
    query = queries[name]
    if unknown := parameters.keys() - query.parameters.keys():
        raise InputError(f"{name} has no parameter {min(unknown)!r}. It takes: {', '.join(query.parameters)}.")
    values = {key: _value(name, parameter, parameters.get(key)) for key, parameter in query.parameters.items()}
    if "top" in values and not 0 < values["top"] <= MAX_ROWS:
        values["top"] = MAX_ROWS + 1  # One more than the store returns, so that it refuses rather than cuts.
    return query, values


def _literal(value: str | float) -> str:
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())


def _value(query: str, parameter: Parameter, given: Any) -> Any:
    if given is None:
        if parameter.default is None:
            raise InputError(
                f"{query} needs {parameter.name} ({parameter.summary}). Add --param {parameter.name}=VALUE."
            )
        return parameter.default
    try:
        value = parameter.type(str(given))
    except ValueError:
        value = math.nan
    if (isinstance(value, float) and not math.isfinite(value)) or (isinstance(value, int) and not 0 <= value < 2**63):
        raise InputError(f"{parameter.name} must be {_EXPECTED[parameter.type]}, not {given!r}.")
    return value
