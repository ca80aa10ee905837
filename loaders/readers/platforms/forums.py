"""Reddit, Discourse, image boards, Stack Exchange, WordPress and JSON Feed."""

import re
from typing import Any

from termweave.loaders.readers.escaped import as_plain, from_html, unescape
from termweave.loaders.readers.platforms.declaration import Getter, Platform
from termweave.loaders.readers.platforms.message import Message
from termweave.loaders.readers.records import host

_GONE_FROM_REDDIT = ("[removed]", "[deleted]", "[ Removed by Reddit ]")


def _unless_gone(paths: str) -> Getter:
    return lambda message: None if (value := message.get(paths)) in _GONE_FROM_REDDIT else value


def _from_reddit(text: str) -> str:
    # The editor writes a blank paragraph as a reference, which the API then escapes once more.
    return unescape(text).replace("&#x200B;", "").replace("&nbsp;", " ")


def _html_or(html: str, plain: str) -> Getter:
    return lambda message: from_html(markup) if (markup := message.get(html)) else message.get(plain)


REDDIT = Platform(
    name="Reddit",
    marks=("subreddit created_utc body|selftext", "^kind=t1|t3 created_utc"),
    at=". data data.* data.children.*.data",
    replies="replies.data.children.*.data replies.* comments.*",
    text=_unless_gone("text body selftext"),
    title="title",
    id="id",
    author=_unless_gone("author author.name"),
    source="^subreddit",
    date="created_utc",
    omit="body_html selftext_html",
    markup=_from_reddit,
)

DISCOURSE = Platform(
    name="Discourse",
    marks=("cooked|raw post_number username",),
    at=". post_stream.posts.* latest_posts.* posts.*",
    notices=("post_type=3",),  # A small action, such as closing the topic.
    text=_html_or("cooked", "raw"),
    title=lambda post: post.get("^title topic_title") if post.has("post_number=1") else None,
    id="id",
    author="username",
    source="^title topic_title topic_slug",
    date="created_at",
    labels="^tags.* ^tags.*.name",
    omit="raw excerpt",
)

IMAGE_BOARD = Platform(
    name="image board",
    marks=("no time resto|com", "num parent timestamp comment banned"),
    at=". posts.* threads.*",
    replies="posts.* last_replies.*",
    text="com comment",
    title="sub subject",
    id="no num",
    author="name",
    source="^board",
    date="time timestamp",
    omit="now",
    markup=from_html,
)
LYNXCHAN = Platform(
    name="image board",
    marks=("threadId|postId creation message markdown",),
    at=". threads.*",
    replies="posts.*",
    text="message",
    title="subject",
    id="postId threadId",
    author="name",
    source="^boardUri",
    date="creation",
    omit="markdown",
    markup=unescape,
)
FOOLFUUKA = Platform(
    name="image board",
    marks=("num thread_num timestamp comment",),
    at=". ?.op ?.posts.? ?.posts.*",
    text="comment",
    title="title",
    id="num",
    author="name",
    source="board.shortname",
    date="timestamp",
    omit="comment_sanitized comment_processed",
)


def _site(row: Message) -> str | None:
    """A dump unpacks to a folder that is named after its site."""
    folder = row.file.place.folder
    return folder if re.fullmatch(r"[\w.-]+\.(com|net)", folder) else None


STACK_EXCHANGE = Platform(
    name="Stack Exchange",
    marks=("Id CreationDate Body|PostTypeId", "Id CreationDate PostId Text"),
    text=_html_or("Body", "Text"),
    title="Title",
    id="Id",
    author="OwnerDisplayName OwnerUserId UserDisplayName UserId",
    source=_site,
    date="CreationDate",
    labels=lambda row: re.findall(r"[^<>|]+", row.get("Tags") or ""),
)
STACK_EXCHANGE_LISTS = Platform(
    name="Stack Exchange",
    marks=("Id Reputation|VoteTypeId|LinkTypeId|TagName|TagBased",),
    files=r"(users|votes|postlinks|tags|badges)\.xml",
    holds_no_messages=True,
)


def _wordpress_text(item: Message) -> Any:
    # The content and the excerpt differ only in their namespace, and the content comes first.
    return item.get("encoded.* encoded comment_content")


WORDPRESS = Platform(
    name="WordPress",
    marks=("post_id post_type encoded", "comment_id comment_content"),
    replies="comment comment.*",
    notices=("post_type=attachment|nav_menu_item",),
    text=_wordpress_text,
    title="title",
    id="post_id comment_id",
    author="creator comment_author",
    source=lambda item: host(item.get("^link")),
    date="post_date_gmt comment_date_gmt",
    labels="category category.*",
    omit="encoded",
    markup=as_plain,
)

JSON_FEED = Platform(
    name="JSON Feed",
    marks=(r"^version=https?://jsonfeed\.org/.+",),
    at="items.*",
    text=_html_or("content_html", "content_text summary"),
    title="title",
    id="id",
    author="^authors.*.name ^author.name",
    source=lambda item: host(item.value.get("url")) or host(item.get("^home_page_url")),
    date="date_published date_modified",
    labels="tags.*",
    omit="content_text",
)

PLATFORMS = (
    *(REDDIT, DISCOURSE, IMAGE_BOARD, LYNXCHAN, FOOLFUUKA),
    *(STACK_EXCHANGE, STACK_EXCHANGE_LISTS, WORDPRESS, JSON_FEED),
)
