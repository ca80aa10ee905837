"""X, Mastodon and ActivityPub, Bluesky, and Facebook's and Instagram's posts."""

import re
from contextlib import suppress
from typing import Any

from termweave.loaders.readers.escaped import from_html, unescape
from termweave.loaders.readers.platforms.declaration import Platform, joined, listed
from termweave.loaders.readers.platforms.message import Message
from termweave.loaders.readers.records import host

_RETWEET = re.compile(r"RT @\w+: ")
_V1_TEXT = "extended_tweet.full_text full_text text"
_V2_TEXT = "note_tweet.text note_post.text text"
_WEB_TEXT = "note_tweet.note_tweet_results.result.text legacy.full_text"
_ACCOUNT = re.compile(r'"(accountId|username)"\s*:\s*"(\w+)"')


def _under(prefix: str, paths: str) -> str:
    return " ".join(f"{prefix}.{path}" for path in paths.split())


def _uncut(text: str | None, retweeted: str | None) -> str | None:
    """A retweet's own text is cut to length, so the original's takes its place after the `RT @name: `."""
    start = _RETWEET.match(text or "")
    return f"{start[0]}{retweeted}" if start and retweeted else text or retweeted


def _account(message: Message) -> dict[str, str]:
    """An archive names its owner once, in a file of its own."""
    return message.file.beside("account.js", _parse_account) or {}


def _parse_account(script: str) -> dict[str, str]:
    return dict(_ACCOUNT.findall(script))


def _v2_text(message: Message) -> str | None:
    retweeted = None
    for other in message.every("referenced_tweets.*"):
        if other.get("type") == "retweeted":
            # twarc's flattened files hold the original in place.
            retweeted = Message(other, (), message.file).get(_V2_TEXT) or _included(message, other.get("id"))
    return _uncut(message.get(_V2_TEXT), retweeted)


def _included(message: Message, tweet: str | None) -> Any:
    return message.look_up("^includes.tweets.*", tweet, _V2_TEXT)


def _v2_author(message: Message) -> Any:
    included = message.look_up("^includes.users.*", message.value.get("author_id"), "username")
    return included or message.get("author.username username author author_id")


def _sender(message: Message) -> Any:
    sender, account = message.get("senderId"), _account(message)
    return account.get("username", sender) if sender == account.get("accountId") else sender


X_V1 = Platform(
    name="X",
    marks=("id_str created_at text|full_text", "id full_text retweet_count"),
    at=". tweet statuses.* results.*",
    text=lambda tweet: _uncut(tweet.get(_V1_TEXT), tweet.get(_under("retweeted_status", _V1_TEXT))),
    id="id_str id",
    author=lambda tweet: tweet.get("user.screen_name screen_name user.name user") or _account(tweet).get("username"),
    date="created_at",
    fields={"links": listed("extended_tweet.entities.urls.*.expanded_url entities.urls.*.expanded_url")},
    omit="text id retweeted_status.text display_text_range",
    markup=unescape,
)
X_V2 = Platform(
    name="X",
    marks=(
        "id text edit_history_tweet_ids|public_metrics|referenced_tweets|__twarc",
        "id text ^meta.result_count|^includes.users|^matching_rules",
    ),
    at=". data data.*",
    text=_v2_text,
    id="id",
    author=_v2_author,
    date="created_at",
    fields={
        "links": listed("entities.urls.*.expanded_url"),
        "referenced_text": lambda tweet: [_included(tweet, other) for other in tweet.every("referenced_tweets.*.id")],
    },
    omit="text __twarc",
    markup=unescape,
)
X_WEB = Platform(
    name="X",
    marks=("rest_id legacy.full_text",),
    at=". data",
    text=lambda tweet: _uncut(
        tweet.get(_WEB_TEXT), tweet.get(_under("legacy.retweeted_status_result.result", _WEB_TEXT))
    ),
    id="rest_id",
    author=_under("core.user_results.result", "core.screen_name legacy.screen_name"),
    date="legacy.created_at",
    omit="core legacy.full_text legacy.retweeted_status_result",
    markup=unescape,
)
X_NOTES = Platform(
    name="X",
    marks=("noteTweetId",),
    at="noteTweet",
    text="core.text",
    id="noteTweetId",
    author=lambda note: _account(note).get("username"),
    date="createdAt",
)
X_LIKES = Platform(name="X", marks=("tweetId expandedUrl",), at="like", text="fullText", id="tweetId", markup=unescape)
X_DIRECT = Platform(
    name="X",
    marks=("^conversationId ^dmConversation",),
    at="dmConversation.messages.*.?",
    text="text",
    id="id",
    author=_sender,
    source="^conversationId",
    date="createdAt",
    fields={"links": listed("urls.*.expanded")},
    markup=unescape,
)

MASTODON = Platform(
    name="Mastodon",
    marks=("content created_at account.acct|account.username",),
    at=". statuses.* ancestors.* descendants.*",
    text="content reblog.content",
    title="spoiler_text reblog.spoiler_text",
    id="id",
    author="account.username account.acct",
    source=lambda status: host(status.value.get("url") or status.value.get("uri")),
    date="created_at",
    labels="tags.*.name reblog.tags.*.name",
    fields={"poll": listed("poll.options.*.title"), "alt_text": listed("media_attachments.*.description")},
    markup=from_html,
)


def _actor(activity: Message) -> str:
    """Spell the address of an actor as a handle, if it has the usual form."""
    actor = str(activity.get("actor actor.id attributedTo attributedTo.id") or "")
    usual = re.fullmatch(r"https?://([^/]+)/(?:users/|u/|@)([^/]+)/?", actor)
    return f"{usual[2]}@{usual[1]}" if usual else actor


def _hashtags(activity: Message) -> list[str]:
    tags = (tag for tag in activity.every("object.tag.* tag.*") if isinstance(tag, dict))
    return [tag["name"].lstrip("#") for tag in tags if tag.get("type") == "Hashtag"]


ACTIVITYPUB = Platform(
    name="ActivityPub",
    marks=("type=Create|Announce|Update|Like|Delete actor object", "type attributedTo content|contentMap"),
    at=". orderedItems.* items.* first.orderedItems.*",
    text="object.content content object.contentMap.? contentMap.?",
    title="object.name name object.summary summary",
    id="object.id id",
    author=_actor,
    source=lambda activity: host(activity.get("actor actor.id attributedTo attributedTo.id")),
    date="object.published published",
    labels=_hashtags,
    fields={"alt_text": listed("object.attachment.*.name attachment.*.name")},
    omit="@context signature contentMap object.contentMap",
    markup=from_html,
)
ACTIVITYPUB_LISTS = Platform(
    name="Mastodon", marks=("type=OrderedCollection",), files=r"(likes|bookmarks)\.json", holds_no_messages=True
)


def _in_post(paths: str) -> str:
    """A post's record lies under one of these keys, by whether it came from a feed, a repository or Jetstream."""
    return " ".join(_under(key, paths) for key in ("post.record", "record", "value", "commit.record")) + f" {paths}"


def _jetstream_uri(event: Message) -> str | None:
    parts = event.every("did commit.collection commit.rkey")
    return f"at://{'/'.join(parts)}" if parts else None


def _poster(post: Message) -> Any:
    in_uri = re.match(r"at://([^/]+)", post.get("uri") or "")
    return post.get("post.author.handle author.handle author did") or (in_uri and in_uri[1])


BLUESKY = Platform(
    name="Bluesky",
    marks=(
        "post.uri|uri=at://.+ post.record|record|value",
        "did=did:.+ time_us kind",
        r"$type=app\.bsky\.feed\.post",
    ),
    at=". feed.* posts.* records.* thread",
    replies="parent replies.*",
    text=_in_post("text"),
    id=lambda post: post.get("post.uri uri") or _jetstream_uri(post),
    author=_poster,
    date=_in_post("createdAt created_at"),
    fields={
        "links": listed(_in_post("facets.*.features.*.uri")),
        "alt_text": listed(_in_post("embed.images.*.alt")),
    },
)


def from_meta(text: str) -> str:
    """Meta's exports write each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


FACEBOOK = Platform(
    name="Facebook",
    marks=("timestamp data.*.post|data.*.comment.comment", "timestamp data.*.update_timestamp"),
    at=". comments_v2.* group_posts_v2.* status_updates.*",
    text=joined("data.*.post data.*.comment.comment"),
    author="data.*.comment.author",
    date="timestamp",
    fields={"links": listed("attachments.*.data.*.external_context.url")},
    repair=from_meta,
)
INSTAGRAM = Platform(
    name="Instagram",
    marks=("string_map_data.Comment", "media.*.creation_timestamp media.*.uri", "creation_timestamp uri title"),
    at=". comments_reels_comments.* comments_media_comments.* ig_stories.* ig_reels_media.*",
    text="string_map_data.Comment.value title media.*.title",
    date="string_map_data.Time.timestamp creation_timestamp media.*.creation_timestamp",
    repair=from_meta,
)

PLATFORMS = (
    *(X_V1, X_V2, X_WEB, X_NOTES, X_LIKES, X_DIRECT),
    *(MASTODON, ACTIVITYPUB, ACTIVITYPUB_LISTS, BLUESKY, FACEBOOK, INSTAGRAM),
)
