"""What a user can say about how to read files."""

from dataclasses import dataclass
from typing import Literal

from termweave.loaders.errors import InputError

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrides for what the readers otherwise work out by themselves."""

    text_column: str | None = None
    title_column: str | None = None
    id_column: str | None = None
    author_column: str | None = None
    source_column: str | None = None
    date_column: str | None = None
    label_column: str | None = None
    """A column's name, or "" for none. A nested JSON key is written `user.name`."""
    encoding: str | None = None
    date_order: DateOrder | None = None
    """How to read 01/02/2024 when no other date in the file settles it."""
    strict: bool = False
    """Stop at the first broken record or file instead of skipping it."""
    all_text: bool = False
    """Keep all the visible text of a web page instead of its main text."""
    title_selector: str | None = None
    text_selector: str | None = None
    """CSS selectors for pages with a fixed template. A page that lacks one is skipped."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"--date-order must be dmy or mdy, not {self.date_order!r}.")
        for selector in (self.title_selector, self.text_selector):
            if selector is not None:
                _check_selector(selector)
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except LookupError as error:
                raise InputError(
                    f"--encoding {self.encoding!r} is unknown. Use a name such as utf-8, utf-16 or cp1252."
                ) from error


def _check_selector(selector: str) -> None:
    from cssselect import HTMLTranslator, SelectorError

    try:
        HTMLTranslator().css_to_xpath(selector)
    except SelectorError as error:
        raise InputError(f"{selector!r} is not a CSS selector ({error}). Write one such as div.description.") from error
