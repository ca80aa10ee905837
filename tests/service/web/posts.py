"""Dated posts on four hobbies, some of which try to be more than text."""

import random
from datetime import date, timedelta

SEED = "tomato"
RESPELLING = "t0mato"
DOMAIN = "seed-swap.org"
SILENT_DAYS = 28
"""For so long, halfway, nothing is posted."""
TOPICS = {
    "garden": "tomato carrot onion potato cabbage lettuce cucumber pumpkin compost spade hedge orchard radish turnip",
    "music": "guitar piano violin trumpet cello flute saxophone banjo concert melody orchestra singer chorus rhythm",
    "sailing": "yacht harbour anchor mast rudder keel sailor lighthouse compass dinghy regatta marina hull buoy",
    "baking": "bread flour oven yeast dough butter pastry biscuit cake sugar loaf bakery muffin pie",
}
MARKUP = '"></title></svg><script>window.ran=1</script><img src=x onerror="window.ran=1"><a href="/away">{{7*7}}</a>'
HOSTILE_ID = f"id{MARKUP}"
HOSTILE_SOURCE = f"source{MARKUP}"


def posts(count=160, start=0):
    draw = random.Random(start)
    for number in range(start, start + count):
        topic = list(TOPICS)[number % 4]
        words = draw.sample(TOPICS[topic].split(), 4)
        if topic == "garden" and SEED not in words and number % 5 == 3:
            words[-1] = RESPELLING
        text = " ".join(f"We saw the {word} with {draw.randrange(10**6)} of them." for word in words)
        yield {
            "id": f"p{number}",
            "title": f"{words[0].title()}s" if number % 5 == 0 else None,
            "text": f"{text} See {DOMAIN}." if number % 24 == 0 else text,
            "author": f"{topic}-fan-{number % 48 // 16}",
            "date": date(2024, 1, 1) + timedelta(number + SILENT_DAYS * (number >= 80)),
            "label": topic,
        }


def hostile_post():
    """It holds every garden word but the seed, each beside markup, so that any snippet of it has some."""
    text = " ".join(f"The {word} <b>bold</b> <img src=x>." for word in TOPICS["garden"].split()[1:] * 2)
    fields = dict.fromkeys(("title", "author", "label"), MARKUP)
    return {"id": HOSTILE_ID, "text": f"{text} {MARKUP} \u202eflipped", **fields}
