"""Made-up documents on a few topics, each a random draw from its topic's words and some that all share."""

import random

WORDS = {
    "space": "orbit rocket launch satellite planet telescope comet astronaut galaxy moon asteroid shuttle",
    "cooking": "recipe oven flour butter garlic onion sauce pastry kitchen soup pepper dough",
    "football": "goal striker referee penalty stadium league keeper coach tackle trophy midfield fixture",
    "music": "guitar piano melody chorus violin concert drummer album rhythm singer orchestra tempo",
}
SHARED = "today people report week group morning city story friend idea plan photo"
THREE = ("space", "cooking", "football")


def text(topic, chance, words=slice(None)):
    chosen = chance.sample(WORDS[topic].split()[words], 4) + chance.sample(SHARED.split(), 3)
    chance.shuffle(chosen)
    return "The " + " and the ".join(chosen) + "."


def documents(each, *, seed=0, topics=THREE, words=slice(None)):
    chance = random.Random(seed)
    return [
        {"id": f"{topic}-{number}", "text": text(topic, chance, words), "label": topic}
        for number in range(each)
        for topic in topics
    ]


def unlabelled(each, **options):
    return [{"id": row["id"], "text": row["text"]} for row in documents(each, **options)]


def nested(each, *, seed=0):
    """Two classes of two subclasses each."""
    parents = {"space": "work", "cooking": "work", "football": "play", "music": "play"}
    rows = documents(each, seed=seed, topics=tuple(parents))
    return [row | {"label": parents[row["label"]], "kind": row["label"]} for row in rows]


def mixed(count, *, seed=0):
    """Documents on one topic or two."""
    chance = random.Random(seed)
    choices = [chance.sample(THREE, 1 + number % 2) for number in range(count)]
    return [{"text": " ".join(text(topic, chance) for topic in topics), "labels": topics} for topics in choices]
