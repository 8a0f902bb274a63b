"""The words that stand in and around names, in lower case and without accents."""

from functools import cache

from gossamer.page.words import stop_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HONORIFICS = _words("dr prof professor mr mrs ms mx miss sir dame rev herr herrn frau mme mlle sra dott")
TITLES = HONORIFICS | _words(
    """doctor lord lady madame monsieur senor senora signor signora president chancellor minister senator governor
    mayor judge justice captain colonel general admiral bishop pope king queen prince princess chairman secretary
    director founder author authors editor maintainer employee leader ceo
    prasident prasidentin kanzler kanzlerin ministerin"""
)
PARTICLES = _words("van von vom zu der den ter ten de del della di da do dos du la le af al el bin ibn")
GENERATIONS = _words("jr sr ii iii iv phd")
LEGAL_FORMS = _words("inc ltd llc plc gmbh corp co")
# A name with one of these is that of a body or a place, whatever its other words.
BODIES = _words(
    """academy agency airlines alliance association authority bank bureau college commission committee company
    conservancy consortium corporation council federation foundation hospital institute laboratories laboratory labs
    league ministry museum organisation organization parliament party society union university
    akademie fondation fondazione fundacao fundacion gesellschaft institut stiftung universidad universidade
    universita universitat universite verein"""
)
PLACES = _words(
    """airport avenue bay beach city county island islands kingdom lake mountains ocean province republic river
    square states street valley"""
)
# These also end mere terms, such as Certificate Authority and Memory Bank.
ALSO_THINGS = _words(
    "agency association authority bank bay company federation organisation organization party square states union"
)
# Neither is one with these a person's, but they are too common to make a name by themselves.
IMPERSONAL = _words(
    """and for of the und et new north south east west united great san santa los las saint st red blue big open free
    national international european american world global public group project team club center centre school church
    press news times systems software technologies studio code server linux"""
)
_ENDINGS = tuple(
    _words("tion tions sion ment ments ity ities ware able ness ierung ungen ated ized ised fied gged shed sted cted")
)
_ALSO_GIVEN_NAMES = _words("bill will may mark")
_SENTENCE_STARTS = _words(
    """later earlier today yesterday tomorrow meanwhile according like unlike despite thanks dear hi hello see ask meet
    contact monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat"""
)


def opens_sentences(word: str) -> bool:
    """Whether a capital letter on this word is no sign of a name."""
    return word in _SENTENCE_STARTS or word in stop_words("en") or (len(word) > 7 and word.endswith(("ly", "ing")))


def is_everyday(word: str) -> bool:
    """Whether it is an ordinary English word, as far as that shows without a dictionary."""
    return word in _everyday() or (len(word) > 5 and word.endswith(_ENDINGS))


@cache
def _everyday() -> frozenset[str]:
    from stopwordsiso import stopwords

    from gossamer.page.text.language import LANGUAGE_NAMES

    words = {*stopwords("en"), *map(str.lower, LANGUAGE_NAMES.values())}
    return frozenset(word for word in words if len(word) > 2) - _ALSO_GIVEN_NAMES
