"""The messages of Telegram Desktop's and DiscordChatExporter's JSON."""

from collections.abc import Mapping
from typing import Any

from termweave.loaders.readers.dates import date_if_clear
from termweave.loaders.readers.records import NoTextError, Record

NOTICE = "A notice or an attachment, with no text of its own."
# The other kinds are joins, pins, calls and the like, whose text the exporter makes up.
_WRITTEN_ON_DISCORD = ("Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "20", "23")


def telegram_source(chat: Mapping[str, Any]) -> str:
    """Name a Telegram chat."""
    if chat.get("type") == "saved_messages":
        return "Saved Messages"
    return str(chat.get("name") or f"Telegram chat {chat.get('id', '')}")


def telegram_message(record: Record, message: Mapping[str, Any]) -> Record:
    """Fill a record from a Telegram message. Unix time goes first, as `date` is in the exporter's own zone."""
    text = message.get("text") or ""
    if isinstance(text, list):
        text = "".join(map(_telegram_piece, text))
    if poll := message.get("poll"):
        text = "\n\n".join([text, poll["question"], *(answer["text"] for answer in poll.get("answers", []))])
    if not text:
        raise NoTextError(NOTICE)
    return record._replace(
        text=str(text),
        id=str(message.get("id", "")),
        author=str(message.get("from") or message.get("from_id") or message.get("actor") or ""),
        date=date_if_clear(message.get("date_unixtime") or message.get("date")),
    )


def _telegram_piece(piece: str | Mapping[str, Any]) -> str:
    if isinstance(piece, str):
        return piece
    return f"{piece['text']} ({piece['href']})" if piece.get("href") else str(piece["text"])


def discord_source(export: Mapping[str, Any]) -> str:
    """Name a Discord channel, with its server, as most servers have a "general"."""
    return "/".join(str(export[key].get("name") or export[key].get("id")) for key in ("guild", "channel"))


def discord_message(record: Record, message: Mapping[str, Any]) -> Record:
    """Fill a record from a Discord message, with the text of its embeds."""
    pieces = [message.get("content"), (message.get("forwardedMessage") or {}).get("content")]
    for embed in message.get("embeds") or []:
        pieces += [embed.get("title"), embed.get("description")]
        pieces += [f"{field.get('name', '')}\n{field.get('value', '')}" for field in embed.get("fields") or []]
    if not any(pieces) or str(message.get("type", "Default")) not in _WRITTEN_ON_DISCORD:
        raise NoTextError(NOTICE)
    return record._replace(
        text="\n\n".join(filter(None, pieces)),
        id=str(message.get("id", "")),
        author=str((message.get("author") or {}).get("name") or ""),
        date=date_if_clear(message.get("timestamp")),
    )
