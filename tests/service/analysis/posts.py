"""Dated posts made of nouns, so that the right answers can be counted from the words."""

import random
from datetime import date, timedelta

TOPICS = {
    "garden": ["tomato", "carrot", "onion", "potato", "cabbage", "lettuce", "cucumber", "pumpkin"],
    "music": ["guitar", "piano", "violin", "trumpet", "cello", "flute", "saxophone", "banjo"],
}
JUNE = date(2024, 6, 1)


def posts(count=80):
    """The first half of 2024, but for March. From June on, gardeners write of a fungus beside their tomatoes."""
    draw = random.Random(0)
    days = [day for n in range(182) if (day := date(2024, 1, 1) + timedelta(n)).month != 3]
    rows = []
    for number in range(count):
        topic, day = list(TOPICS)[number % 2], days[number * len(days) // count]
        words = draw.sample(TOPICS[topic], 5)
        if number % 5 == 0:
            words.append("festival")
        if topic == "garden" and day >= JUNE:
            words += ["tomato", "fungus"]
        text = " ".join(f"We saw the {word} with {draw.randrange(10**6)} of them." for word in words)
        rows.append({"id": f"p{number}", "text": text, "date": day, "label": topic, "words": words})
    return rows


def fill(workspace, rows=None, source="posts"):
    workspace.add(({key: row[key] for key in row.keys() - {"words"}} for row in rows or posts()), source=source)
    return workspace


BUILD = {"phrases": False, "count_repeats": True, "window": 3, "dimensions": 8, "epochs": 1}
