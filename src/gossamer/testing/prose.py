"""Seeded English prose on a few topics, for pages that text analyses can tell apart."""

from random import Random

TOPICS = {
    "astronomy": "telescope comet galaxy nebula orbit eclipse planet meteor observatory crater pulsar constellation "
    "satellite asteroid supernova spectrum moon star horizon quasar",
    "cooking": "recipe oven sauce dough skillet broth pastry spice kitchen onion marinade dessert "
    "soup butter loaf salad roast garlic noodle pudding",
    "gardening": "seedling compost orchard trellis greenhouse blossom hedge soil tulip mulch rose meadow "
    "shrub bulb lawn fern harvest spade vine weed",
    "music": "melody violin chord orchestra rhythm choir sonata piano concert harmony trumpet ballad "
    "guitar tempo symphony drum singer flute opera composer",
    "sailing": "harbour anchor mast rudder keel tide compass schooner regatta hull sail lighthouse "
    "voyage buoy deck crew breeze dinghy mooring captain",
    "finance": "budget loan dividend ledger mortgage pension bond market invoice tax investor currency "
    "bank portfolio audit profit deposit insurance shareholder credit",
}
NOUNS = {topic: words.split() for topic, words in TOPICS.items()}
QUALITIES = (  # noqa: SIM905
    "old quiet bright small famous modest distant early simple rare heavy gentle curious plain sturdy late "
    "narrow splendid familiar humble steady strange useful fine"
).split()
DEEDS = (  # noqa: SIM905
    "studied described compared praised noticed remembered sketched discussed examined recorded admired "
    "measured questioned explained checked chose"
).split()
PEOPLE = ["we", "the students", "our neighbours", "the visitors", "most beginners", "the members", "a few readers"]
TIMES = ["last winter", "on the first day", "after a long wait", "in the evening", "years ago", "before the meeting"]
SENTENCES = [
    "{when}, {who} {did} the {quality} {one} and then the {other}.",
    "the {one} matters more than the {quality} {other}, as {who} found {when}.",
    "{who} {did} every {quality} {one} that had something to do with the {other}.",
    "nobody had {did} the {one} until the {quality} {other} turned up {when}.",
    "it is the {quality} {one}, and not the {other}, that {who} {did} with such care.",
    "once {who} had {did} the {one}, the {other} seemed rather {quality}.",
]


def sentence(topic: str, random: Random) -> str:
    nouns, bits = NOUNS[topic], random.getrandbits(64)
    text = SENTENCES[bits % len(SENTENCES)].format(
        when=TIMES[(bits >> 8) % len(TIMES)],
        who=PEOPLE[(bits >> 16) % len(PEOPLE)],
        did=DEEDS[(bits >> 24) % len(DEEDS)],
        quality=QUALITIES[(bits >> 32) % len(QUALITIES)],
        one=nouns[(bits >> 40) % len(nouns)],
        other=nouns[(bits >> 48) % len(nouns)],
    )
    return text[0].upper() + text[1:]


def paragraph(topic: str, random: Random, sentences: int = 4) -> str:
    return " ".join(sentence(topic, random) for _ in range(sentences))
