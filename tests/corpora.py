"""Small generated corpora whose topics are known."""

import hashlib
import random

TOPICS = {
    "space": "rocket orbit satellite astronaut planet telescope comet galaxy capsule asteroid booster crater",
    "baking": "flour oven dough yeast pastry butter loaf crust bakery biscuit sugar recipe",
    "sailing": "mast harbour keel yacht sailor rudder regatta hull buoy marina sail deck",
    "music": "violin orchestra melody piano concert trumpet chorus symphony cello flute composer opera",
    "money": "loan mortgage deposit cheque banker lender debt currency creditor pension cashier vault",
    "rivers": "stream otter reed willow meadow heron trout mud estuary pebble waterfall kingfisher",
}
COMMON = ["week", "friend", "question", "idea", "problem", "story", "morning", "family"]
SENTENCES = [
    "The {} and the {} were near the {}.",
    "We saw a {} with the {} before the {}.",
    "This {} is about the {} of that {}.",
    "Her {} had a {} for the {}.",
]


def topical(per_topic=60, seed=0):
    """Each document uses a few of its topic's words, so any one word finds about a third of the topic.

    "bank" is in some documents of both money and rivers.
    """
    chance = random.Random(seed)
    records = []
    for label, text in TOPICS.items():
        words = text.split() + ["bank"] * (label in ("money", "rivers"))
        for number in range(per_topic):
            nouns = chance.sample(words, 4) * 2 + chance.sample(COMMON, 1)
            chance.shuffle(nouns)
            sentences = [chance.choice(SENTENCES).format(*nouns[at : at + 3]) for at in (0, 3, 6)]
            records.append(
                {
                    "id": f"{label}-{number}",
                    "text": " ".join(sentences),
                    "label": label,
                    "source": f"{label}-forum" if number % 3 else "general",
                    "author": f"author-{label}-{number % 4}",
                    "date": f"2024-{number % 12 + 1:02}-15",
                }
            )
    return records


def build_files(folder):
    """The hash of each file of a workspace's build."""
    files = sorted(folder.glob("builds/*/*"))
    assert len(files) > 20
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def about(*nouns):
    """A sentence in which the tagger cannot mistake the nouns, and no two are adjacent."""
    return "The " + " and the ".join(nouns) + "."
