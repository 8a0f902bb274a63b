"""Runs of capitalised words in prose that may be names. Whether they are ordinary words, only the whole crawl tells."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from gossamer.page.folding import without_accents
from gossamer.page.names.markup import LONGEST_NAME, ORGANISATION, PERSON, PLACE
from gossamer.page.names.person import is_personal
from gossamer.page.names.vocabulary import (
    ALSO_THINGS,
    BODIES,
    HONORIFICS,
    LEGAL_FORMS,
    PARTICLES,
    PLACES,
    TITLES,
    opens_sentences,
)
from gossamer.page.text.language import language_of
from gossamer.page.words import stop_words

_WORD = r"(?:(?:Dr|Prof|Mrs?|Ms|St)\.|\p{Lu}\.(?:-?\p{Lu}\.)*|\p{Lu}[\p{L}\p{M}]*+(?:[-'’]\p{Lu}[\p{L}\p{M}]*+)*+)"
_JOINERS = PARTICLES | {"of", "for"}
_RUN = regex.compile(
    rf"(?<![\w@/.$-])(?![LD]['’]\p{{Lu}}){_WORD}"
    rf"(?:(?: (?:{'|'.join(sorted(_JOINERS))})){{0,2}} {_WORD}|, (?:Inc|Ltd|LLC)\b){{1,12}}"
    r"(?![\w@/(]|[.-]\w)"
)
_NAME_WORD = regex.compile(r"(?:(?:Ma?c|De|Di|La|Le|\p{Lu}['’])?\p{Lu}[\p{Ll}\p{M}]+(?:-|$))+")
_INITIALS = regex.compile(r"(?:\p{Lu}\.-?)+")
_AFTER_A_PERSON = regex.compile(
    r",? (?:<?[\w.+-]+@|(?:said|says|wrote|writes|told|who|sagte?|schrieb|dijo|disse|a dit)\b)"
)
_LOWER_CASE = regex.compile(r"(?<![^\s(“\"])\p{Ll}{2,}+(?=[,.;:!?)”\"]*(?:\s|$))")
# German capitalises its nouns, and gives them an article, which a person's name seldom has.
_GERMAN_NOUN = regex.compile(
    r"\b(?:[dD](?:e[mnrs]|ie|as|iese[mnrs]?)|k?[eE]ine?[mnrs]?|[iIaA]m|zu[mr]|beim|vom) "
    r"(?:\p{Ll}+e[mnrs]? )?(\p{Lu}\p{Ll}++)(?! \p{Lu})"
)
_GERMAN = regex.compile(r" (?:und|nicht|ist|wird|werden|einen?|für|auf|sich) ")
_IN_A_SENTENCE = regex.compile(r"(?<=[\p{Ll},] )")
_ALONE = regex.compile(r"(?<=\p{Ll} )(?<!\p{Lu}\w* )\p{Lu}\p{Ll}++(?! \p{Lu})")
_ARTICLE = regex.compile(r"(?i)\b(?:the|an?|this|its|your|our|each) [\"“]?$")
_GERMAN_JOINERS = frozenset({"der", "den", "zu", "vom"})


class Spotted(NamedTuple):
    name: str
    kind: str
    is_sure: bool  # a title, an initial or a word such as Foundation says so


def spelling_of(prose: str) -> str | None:
    """The language whose rules for capitals hold. Even a little German brings its nouns."""
    return "de" if len(_GERMAN.findall(prose)) > len(prose) / 1500 else language_of(prose)


def spot_names(prose: str, language: str | None) -> list[Spotted]:
    found = (each for run in _RUN.finditer(prose) for each in _names_in(run, prose, language))
    return list(dict.fromkeys(each for each in found if len(each.name) <= LONGEST_NAME))


def ordinary_words(prose: str, language: str | None) -> list[str]:
    """In lower case, the words that the text shows to be no names; with a capital, those that are no given names."""
    words = set(_LOWER_CASE.findall(prose))
    if language == "de":
        words.update(map(str.lower, _GERMAN_NOUN.findall(prose)), _ALONE.findall(prose))
    return list(words)


def _plain(word: str) -> str:
    return without_accents(word).lower().strip(".,")


def _names_in(run: "regex.Match[str]", text: str, language: str | None) -> Iterator[Spotted]:
    follows_article = _ARTICLE.search(text, max(0, run.start() - 8), run.start()) is not None
    # Less is known of other languages' words, so there a capital that begins a sentence or a label proves nothing.
    is_doubtful = language not in ("en", None) and not _IN_A_SENTENCE.match(text, run.start())
    words: list[str] = []
    for word in run[0].split(" "):
        if _parts_names(word, words, language):
            yield from _name_of(words, follows_article, is_cued=False, is_doubtful=is_doubtful)
            words, follows_article, is_doubtful = [], _ARTICLE.match(f"{word} ") is not None, False
        else:
            words.append(word)
    is_cued = _AFTER_A_PERSON.match(text, run.end()) is not None
    yield from _name_of(words, follows_article, is_cued=is_cued, is_doubtful=is_doubtful)


def _parts_names(word: str, before: list[str], language: str | None) -> bool:
    """Jane Roe of Example University has two names in it, and University of Example one."""
    if _INITIALS.fullmatch(word):
        return False
    if not before:
        return word in _JOINERS or opens_sentences(_plain(word)) or word.lower() in stop_words(language or "en")
    if word in ("of", "for"):
        return not _kind_by(before[-1])
    return word == "The" or (language == "de" and word in _GERMAN_JOINERS and before[-1] != "von")


def _kind_by(word: str) -> str | None:
    if (plain := _plain(word)) in PLACES:
        return PLACE
    return ORGANISATION if plain in BODIES or plain in LEGAL_FORMS else None


def _name_of(words: list[str], follows_article: bool, *, is_cued: bool, is_doubtful: bool) -> Iterator[Spotted]:
    if len(words) < 2:
        return
    heads = [words[-1], *(word for word, following in pairwise(words) if following in _JOINERS)]
    if head := next(filter(_kind_by, heads), None):
        # What a particle joins to the front is no part of it.
        start = max((place + 1 for place in range(words.index(head)) if words[place] in PARTICLES), default=0)
        if words[start + 1 :] and not (head.isupper() and _plain(head) not in LEGAL_FORMS):
            yield Spotted(" ".join(words[start:]), _kind_by(head) or "", _plain(head) not in ALSO_THINGS)
        return
    titles = [place for place, word in enumerate(words[:-2]) if _plain(word) in TITLES]
    if titles:
        is_cued, follows_article = is_cued or _plain(words[titles[-1]]) in HONORIFICS, False
        words = words[titles[-1] + 1 :]
    named = [word for word in words if word not in PARTICLES and not _INITIALS.fullmatch(word)]
    is_shaped = 0 < len(named) <= 3 and words[-1] == named[-1] and all(map(_NAME_WORD.fullmatch, named))
    if is_shaped and not follows_article and _plain(words[0]) not in TITLES and _could_be_personal(words):
        is_sure = is_cued or any(map(_INITIALS.fullmatch, words[1:]))
        if is_sure or titles or not is_doubtful:
            yield Spotted(" ".join(words), PERSON, is_sure)


def _could_be_personal(words: list[str]) -> bool:
    parts = [part for word in words for part in regex.split(r"[.-]", _plain(word)) if part]
    return is_personal(parts) and not any(opens_sentences(part) for part in parts if part[1:] and part not in PARTICLES)
