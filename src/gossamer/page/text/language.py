"""The language of a text, and of each paragraph of a page. Languages are named by their two-letter codes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from turbohtml.detect import LanguageDetection, detect_language

from gossamer.errors import UsageError
from gossamer.page.blocks import CODE, Block

# Our code, the detector's (ISO 639-3), and the English name.
_TABLE = """af afr Afrikaans, ak aka Akan, am amh Amharic, ar ara Arabic, az aze Azerbaijani, be bel Belarusian,
    bg bul Bulgarian, bn ben Bengali, ca cat Catalan, cs ces Czech, cy cym Welsh, da dan Danish, de deu German,
    el ell Greek, en eng English, eo epo Esperanto, es spa Spanish, et est Estonian, fa pes Persian, fi fin Finnish,
    fr fra French, gu guj Gujarati, he heb Hebrew, hi hin Hindi, hr hrv Croatian, hu hun Hungarian, hy hye Armenian,
    id ind Indonesian, it ita Italian, ja jpn Japanese, jv jav Javanese, ka kat Georgian, km khm Khmer, kn kan Kannada,
    ko kor Korean, la lat Latin, lt lit Lithuanian, lv lav Latvian, mk mkd Macedonian, ml mal Malayalam, mr mar Marathi,
    my mya Burmese, nb nob Norwegian, ne nep Nepali, nl nld Dutch, or ori Oriya, pa pan Punjabi, pl pol Polish,
    pt por Portuguese, ro ron Romanian, ru rus Russian, si sin Sinhalese, sk slk Slovak, sl slv Slovene, sn sna Shona,
    sr srp Serbian, sv swe Swedish, ta tam Tamil, te tel Telugu, th tha Thai, tk tuk Turkmen, tl tgl Tagalog,
    tr tur Turkish, uk ukr Ukrainian, ur urd Urdu, uz uzb Uzbek, vi vie Vietnamese, yi yid Yiddish, zh cmn Chinese,
    zu zul Zulu"""
_ROWS = [row.split() for row in _TABLE.split(",")]
LANGUAGE_NAMES = {code: name for code, _, name in _ROWS}
_DETECTOR_CODES = {code: long for code, long, _ in _ROWS}
_CODES = {spelling.lower(): row[0] for row in _ROWS for spelling in row} | {
    "no": "nb", "nn": "nb", "nor": "nb", "zho": "zh", "fas": "fa", "fil": "tl", "iw": "he", "in": "id",
}  # fmt: skip

_SAMPLE = 1500  # characters
_PARAGRAPH_SAMPLE = 600
_SURE = 0.9  # the detector's confidence
_ENOUGH = 12  # characters below which Latin letters could be any language
_WITNESS = 100  # characters from which one paragraph can show that a language is on the page
_PHRASE = 40  # characters below which no guess is made
_OWN_SCRIPT = re.compile("[\u0370-\u03ff\u0530-\u05ff\u0980-\u1cff\u3040-\ud7af]")  # of one language, or nearly
_ADDRESS = re.compile(r"(?<!\S)\S*[/@_]\S*")
_ENGLISH_WORDS = (" the ", "The ", " and ", " that ", " with ", " this ", " from ", " you ", " which ", " it ")
# Each is also a word of some other language, so these count only beside "the".
_LIKELY_ENGLISH = (" is ", " to ", " of ", " be ", " are ", " for ", " not ", " or ", " by ", " can ", " if ", " as ")
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3040-\ud7af]")
_LATIN = re.compile("[A-Za-z]+")
_OTHER_ALPHABET = re.compile("[\u0370-\u1cff]")
_IDEOGRAPH = re.compile("[\u3040-\u9fff\uac00-\ud7af]")


def primary_tag(name: str) -> str:
    """The code for a language tag, a three-letter code or an English name; an unknown tag keeps its first part."""
    first = name.strip().lower().replace("_", "-").partition("-")[0]
    return _CODES.get(first, first)


def known_language(name: str) -> str:
    if (code := primary_tag(name)) not in LANGUAGE_NAMES:
        raise UsageError(f"The language {name!r} cannot be recognised. Use one of: {' '.join(LANGUAGE_NAMES)}.")
    return code


def language_of(text: str, declared: str | None = None) -> str | None:
    """The likeliest language of a text, judged from its start, middle and end; None if there is too little.

    Code and lists of names read as any language, so an unsure guess gives way to the one that the page declares.
    """
    if len(text) > _SAMPLE:
        piece, middle = _SAMPLE // 3, len(text) // 2
        text = " ".join((text[:piece], text[middle : middle + piece], text[-piece:]))
    sample, claimed = _telling(text), primary_tag(declared or "")
    language, confidence = _detect(sample)
    # The detector can be certain of a few words, and wrong, unless their script gives them away.
    size = len(sample.encode(errors="replace"))
    if confidence >= _SURE and size >= _WITNESS:
        return language
    if claimed in LANGUAGE_NAMES:
        return claimed
    is_telling = size >= _WITNESS or (size >= _PHRASE and confidence >= 0.2) or _OWN_SCRIPT.search(sample)
    return language if is_telling else None


def languages_of(blocks: Sequence[Block], declared: str | None = None) -> list[str | None]:
    """The language of each block of one page.

    A short paragraph alone is easily misjudged. So the long ones settle which languages the page has, the others
    choose among those, and one that still cannot be told takes the language of the paragraph before it.
    """
    samples = ["" if len(block.text) < _WITNESS and block.text.isascii() else _sample(block) for block in blocks]
    guesses = [_first_guess(sample) if sample else (None, 0.0) for sample in samples]
    present, claimed = _present(samples, guesses), primary_tag(declared or "")
    if present != {"en"} or claimed not in ("", "en"):  # or else the short ones need no look
        samples = [sample or _sample(block) for sample, block in zip(samples, blocks, strict=True)]
    if not present and (language := language_of(" ".join(samples)[:_SAMPLE], declared)):
        present.add(language)
    present |= {claimed} & LANGUAGE_NAMES.keys()
    if present <= {"en"}:
        return [min(present, default=None)] * len(blocks)
    # English is mixed into pages of every language.
    among = LanguageDetection(allowed=frozenset(_DETECTOR_CODES[code] for code in {*present, "en"}))
    languages: list[str | None] = []
    for sample, (language, _) in zip(samples, guesses, strict=True):
        if language not in present:
            language, confidence = _detect(sample, among)
            language = language if confidence >= 0.15 or len(sample) >= _WITNESS else None
        languages.append(language)
    last = next(filter(None, languages), None) or min(present, default=None)
    return [last := language or last for language in languages]


def _sample(block: Block) -> str:
    """Code and formulas have no language of their own: they go with the words that introduce them."""
    text = "" if block.kind is CODE else block.text
    if foreign := [span for span in block.spans if span.tag == "code" or span.tag == "math"]:
        parts = list(block.parts)
        for span in foreign:
            parts[span.start : span.end] = [""] * (span.end - span.start)
        text = " ".join("".join(parts).split())
    return _telling(text[:_PARAGRAPH_SAMPLE])


def _present(samples: list[str], guesses: list[tuple[str | None, float]]) -> set[str]:
    sure: Counter[str] = Counter()
    for sample, (language, confidence) in zip(samples, guesses, strict=True):
        if language and confidence >= _SURE:
            sure[language] += len(sample)
    return {language for language, size in sure.items() if size >= min(3 * _WITNESS, sure.total() / 50)}


def _first_guess(sample: str) -> tuple[str | None, float]:
    """Only a long paragraph is judged alone. Most are plainly English, which is far cheaper to see than to detect."""
    is_ascii, spaces = sample.isascii(), sample.count(" ")
    if len(sample if is_ascii else sample.encode(errors="replace")) < _WITNESS or (is_ascii and spaces < 12):
        return None, 0.0
    if 3 * spaces > len(sample):  # letters or figures, not words
        return None, 0.0
    words = _ENGLISH_WORDS + _LIKELY_ENGLISH * (is_ascii and (" the " in sample or "The " in sample))
    enough = max(2, len(sample) / 80)
    return ("en", 1.0) if any(total >= enough for total in accumulate(map(sample.count, words))) else _detect(sample)


def _telling(text: str) -> str:
    """The text without what misleads the detector: addresses, and Latin names amid another script."""
    if not text.isascii() and _OTHER_SCRIPT.search(text):
        other = len(_OTHER_ALPHABET.findall(text)) + 3 * len(_IDEOGRAPH.findall(text))
        return _LATIN.sub("", text) if 5 * other > len(text) else text
    return _ADDRESS.sub("", text) if "/" in text or "_" in text or "@" in text else text


def _detect(sample: str, among: LanguageDetection | None = None) -> tuple[str | None, float]:
    if len(sample) < _ENOUGH and (sample.isascii() or max(sample) < "\u0370"):
        return None, 0.0
    match = detect_language(sample, among)
    return _CODES.get(match.language or ""), match.confidence
