"""The one number in a text such as "1.234,50 €", "In stock (22 available)" or "3.4k stars"."""

import re
from decimal import Decimal

from gossamer.page.extraction.locales import Locale, Typed, UnreadableValue, plain_digits

_NUMBER = re.compile(
    r"(?:\d{1,3}(?:[ ']\d{3}(?!\d))+|\d+|(?<![\w.,])(?=[.,]\d))(?:[.,]\d+)*(?:[eE][-+]?\d{1,2}(?!\d))?"
)
_NOT_PART_OF_IT = re.compile(r"(?<=\S)\[\w{1,3}\]|(?<=[a-z])\^[23]\b|(?<=[\d /]m)[23]\b")  # a note's mark, and m²
_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₹₩₽₺₪₫฿]|\b[A-Z]{3}\b)"
_MINUS = re.compile(rf"(?<!\w)[-–](?:{_CURRENCY} ?)?$|{_CURRENCY}[-–]$(?<![A-Z].)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d\d)+_\d{3})")  # also as in India
_MULTIPLES = {"thousand": 10**3, "lakh": 10**5, "crore": 10**7, "mln": 10**6, "mn": 10**6, "bn": 10**9, "tn": 10**12}
_MULTIPLES |= {"million": 10**6, "billion": 10**9, "trillion": 10**12, "万": 10**4, "亿": 10**8, "億": 10**8}
_LETTERS = {"k": 10**3, "m": 10**6, "b": 10**9}
_LONGEST = 40  # characters


def read_number(text: str, locale: Locale) -> Typed:
    text = _NOT_PART_OF_IT.sub("", plain_digits(text)).strip()
    found = list(_NUMBER.finditer(text))
    if len({each[0] for each in found}) != 1:
        raise UnreadableValue("it has several numbers" if found else "it has no number")
    number, before, after = found[0][0], text[: found[0].start()], text[found[0].end() :]
    if len(number) > _LONGEST or re.search("[¼-¾⅐-⅞]", text):
        raise UnreadableValue("it is too long, or a fraction")
    is_money = bool(re.search(rf"{_CURRENCY} ?-?$", before) or re.match(rf" ?{_CURRENCY}", after))
    digits, _, exponent = number.lower().partition("e")
    if re.match(r"[.,][-–—](?!\d)", after):  # 1.299,- has no decimals
        locale = Locale(after[0], multiples=locale.multiples)
    plain, assumption = _without_grouping(digits, locale, before.rstrip().endswith(("$", "£", "¥", "₹")))
    multiple, about_multiple = _multiple(after, locale, is_money)
    value = Decimal(f"{plain}e{exponent or 0}") * multiple
    if _MINUS.search(before):
        value = -value
    elif re.fullmatch(rf"(?:{_CURRENCY} ?)?\((?:{_CURRENCY} ?)?", before) and re.fullmatch(
        rf" ?{_CURRENCY}?%?\)", after
    ):
        value = -value if is_money else value
        assumption = f"as {'negative' if is_money else 'positive'}, in brackets"
    is_whole = value == value.to_integral_value() and (multiple > 1 or not ("." in plain or exponent))
    return Typed(int(value) if is_whole else float(value), about_multiple or assumption)


def _without_grouping(digits: str, locale: Locale, has_english_currency: bool) -> Typed:
    """Only one mark with three digits after it, as in 1,234, can be either kind."""
    marks = re.findall("[.,]", digits)
    decimal, assumption = marks[-1] if marks and marks.count(marks[-1]) == 1 else "", ""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if not locale.decimal and not (has_english_currency and decimal == ","):
            raise UnreadableValue(f'its "{decimal}" may mark decimals or thousands; --locale settles that')
        decimal, assumption = decimal if decimal == locale.decimal else "", locale.assumption
    whole, _, fraction = digits.partition(decimal) if decimal else (digits, "", "")
    grouped = re.sub("[., ']", "_", whole)
    if "_" in grouped and not (_GROUPED.fullmatch(grouped) and len(set(re.findall(r"\D", whole))) == 1):
        raise UnreadableValue("its digits are not grouped as a number's are")
    return Typed(grouped.replace("_", "") + (f".{fraction}" if fraction else ""), assumption)


def _multiple(after: str, locale: Locale, is_money: bool) -> Typed:
    word = re.match(r"( ?)([^\s\d.,;:+/()$£€]+)", after)
    if not word:
        return Typed(1)
    known, name = {**_MULTIPLES, **locale.multiples}, word[2].lower()
    is_ideograph = "\u3400" <= name[0] <= "\ud7a3"  # no space follows one
    if size := known.get(name[0] if is_ideograph else name) or known.get(name.removesuffix("s")):
        return Typed(size)
    if name in _LETTERS and is_money:
        return Typed(_LETTERS[name])
    if word[2] in ("k", "K", "M", "B") and (not word[1] or word[2] in "kM"):
        return Typed(_LETTERS[name], f"with {word[2]} as {_LETTERS[name]:,}")
    return Typed(1)
