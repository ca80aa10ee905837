"""Telegram, Discord, Slack, Messenger and Instagram, Mattermost and Rocket.Chat."""

import json
import re
from collections.abc import Iterator
from typing import Any

from termweave.loaders.readers.escaped import unescape
from termweave.loaders.readers.platforms.declaration import Platform, joined, listed
from termweave.loaders.readers.platforms.message import Message
from termweave.loaders.readers.platforms.social import from_meta

# The keys of a rich message that hold words. Its other strings are names of types, files and styles.
_RICH_WORDS = ("text", "title", "subtitle", "description", "caption", "credit", "author", "source")
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")
_SLACK_DAY = r"\d{4}-\d\d-\d\d\.json"


def _telegram_text(message: Message) -> str:
    text = _inline(message.get("text"))
    poll = message.every("poll.question poll.answers.*.text todo_list.title todo_list.answers.*.text")
    return "\n\n".join([text, *map(_inline, poll), *_rich(message.every("rich_message"))])


def _inline(text: Any) -> str:
    """Join a run of formatted text, with the address after the words of a link."""
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if not isinstance(text, dict):
        return "" if text is None else str(text)
    words = _inline(text.get("text", text.get("source")))
    return f"{words} ({text['href']})" if text.get("href") else words


def _rich(block: Any) -> Iterator[str]:
    """Yield the paragraphs in a rich message's headings, lists, quotations, tables and captions."""
    for key, value in block.items() if isinstance(block, dict) else enumerate(block):
        is_caption = isinstance(value, dict) and "credit" in value
        if key in _RICH_WORDS and not is_caption:
            yield from filter(None, [_inline(value)])
        elif isinstance(value, dict | list):
            yield from _rich(value)


def _telegram_chat(message: Message) -> str:
    chat = message.around[0]
    if chat.get("type") == "saved_messages":
        return "Saved Messages"
    return str(chat.get("name") or f"Telegram chat {chat.get('id', '')}")


TELEGRAM = Platform(
    name="Telegram",
    marks=("type=message|service date|date_unixtime",),
    text=_telegram_text,
    id="id",
    author="from from_id actor",
    source=_telegram_chat,
    date="date_unixtime date",  # Unix time goes first, as `date` is in the exporter's own zone.
    omit="date type text text_entities rich_message",
)


def _discord_text(message: Message) -> str:
    pieces = message.every("content forwardedMessage.content")
    for embed in message.every("embeds.*"):
        pieces += [embed.get("title"), embed.get("description")]
        pieces += [f"{field.get('name', '')}\n{field.get('value', '')}" for field in embed.get("fields") or []]
    return "\n\n".join(filter(None, pieces))


DISCORD = Platform(
    name="Discord",
    marks=("^guild ^channel",),
    # The other kinds are joins, pins, calls and the like, whose text the exporter makes up.
    notices=("type=(?!(?:Default|Reply|ChatInputCommand|ContextMenuCommand|20|23)$).*",),
    text=_discord_text,
    id="id",
    author="author.name",
    # Most servers have a "general", so the server is named too.
    source=lambda message: "/".join(str(message.get(f"^{key}.name ^{key}.id")) for key in ("guild", "channel")),
    date="timestamp",
    omit="embeds",
)


def _slack_names(message: Message, file: str) -> dict[str, str]:
    return message.file.beside(f"../{file}", _names_by_id) or {}


def _names_by_id(listing: str) -> dict[str, str]:
    return {entry["id"]: entry["name"] for entry in json.loads(listing) if entry.get("name")}


def _slack_text(message: Message) -> str:
    def spell(match: re.Match[str]) -> str:
        sign, target, label = match.groups()
        if not sign:
            return f"{label} ({target})" if label and label not in target else label or target
        names = _slack_names(message, "channels.json" if sign == "#" else "users.json")
        return f"{'#' if sign == '#' else '@'}{(label or names.get(target, target)).lstrip('@')}"

    text = message.get("text") or _slack_cards(message) or joined("blocks.*.text.text")(message)
    return _SLACK_MARKUP.sub(spell, text)


def _slack_author(message: Message) -> Any:
    listed_name = _slack_names(message, "users.json").get(message.value.get("user", ""))
    return listed_name or message.get("user_profile.name username bot_profile.name user bot_id")


_slack_cards = joined("attachments.*.pretext attachments.*.title attachments.*.text attachments.*.fields.*.value")

SLACK = Platform(
    name="Slack",
    marks=(r"type=message ts=\d+\.\d+",),
    at=". messages.*",
    notices=(r"subtype=(channel|group)_\w+|(un)?pinned_item|bot_(add|remove)|tombstone|reminder_add|message_deleted",),
    text=_slack_text,
    id="ts",
    author=_slack_author,
    source=lambda message: (
        message.file.place.folder if re.fullmatch(_SLACK_DAY, message.file.name) else message.get("^channel")
    ),
    date="ts",
    fields={"attachments": _slack_cards, "files": listed("files.*.name")},
    omit="type user_profile blocks attachments files",
    markup=unescape,
)
SLACK_LISTS = Platform(
    name="Slack",
    marks=("id=[BCDFGUW][A-Z0-9]+", "change_type date"),
    files=r"(users|org_users|channels|groups|dms|mpims|canvases|lists|integration_logs|huddle_transcripts)\.json",
    holds_no_messages=True,
)

MESSENGER = Platform(
    name="Messenger",
    marks=("sender_name timestamp_ms", "senderName timestamp isUnsent|^threadName"),
    at=". messages.*",
    notices=("type=Call|Subscribe|Unsubscribe", "call_duration", "is_unsent|isUnsent=True"),
    text="content text share.share_text share.link",
    author="sender_name senderName",
    source="^title ^threadName",
    date="timestamp_ms timestamp",
    repair=from_meta,
)

MATTERMOST = Platform(
    name="Mattermost",
    # A bulk export lists every member before its first post, so its first line is a mark too.
    marks=("message create_at user|user_id", "type=version version=1"),
    at=". post direct_post posts.?",
    replies="replies.*",
    notices=(r"type=system_\w+",),
    text=lambda post: post.get("message") or joined("props.attachments.*.title props.attachments.*.text")(post),
    id="id",
    author="user user_id",
    source="^channel ^channel_members ^channel_id",
    date="create_at",
)

ROCKET_CHAT = Platform(
    name="Rocket.Chat",
    marks=("msg ts u.username|rid", r"msg username ts=\d{4}-.+Z"),
    at=". messages.*",
    notices=("t|type=uj|ul|ujt|ult|au|ru|r|rm|wm|e2e|(room|user|subscription|livechat|message|added|removed)[_-].+",),
    text=lambda message: message.get("msg") or joined("attachments.*.description attachments.*.text")(message),
    id="_id _id.$oid",
    author="u.username username",
    source="rid",
    date="ts ts.$date ts.$date.$numberLong",
)

PLATFORMS = (SLACK, SLACK_LISTS, MESSENGER, MATTERMOST, ROCKET_CHAT)
"""Telegram and Discord are not among them: `json_tree` finds their chats, so that each is streamed."""
