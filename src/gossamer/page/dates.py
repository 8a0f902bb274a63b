"""A day, as people and programs write it."""

import re
from contextlib import suppress
from datetime import date

# In English, German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Polish, Turkish, Indonesian and Russian.
_MONTH_NAMES = """january januar jänner janvier enero gennaio janeiro januari stycznia ocak января
    february februar février febrero febbraio fevereiro februari lutego şubat февраля
    march märz mars marzo março maart marca mart maret марта
    april avril abril aprile kwietnia nisan апреля
    may mai mayo maggio maio mei maj maja mayıs мая
    june juni juin junio giugno junho czerwca haziran июня
    july juli juillet julio luglio julho lipca temmuz июля
    august août agosto augustus augusti sierpnia ağustos agustus августа
    september septembre septiembre settembre setembro września eylül сентября
    october oktober octobre octubre ottobre outubro października ekim октября
    november novembre noviembre novembro listopada kasım ноября
    december dezember décembre diciembre dicembre dezembro grudnia aralık desember декабря"""
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES.splitlines(), 1)
    for name in names.split()
    for length in (3, 4, len(name))
}
_YEAR, _MONTH = r"(?P<year>(?:19|20)\d\d)", r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        r"(?P<year>[12]\d{3})\s?[-/.年년]\s?(?P<month>\d\d?)\s?[-/.月월]\s?(?P<day>\d\d?)",
        rf"(?<![^\W\d_]){_MONTH} {_DAY},? {_YEAR}",
        rf"{_DAY}\.?[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        # With slashes the order depends on the country, so only a day above 12 can be told from the month.
        rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-]{_YEAR}",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_HAS_YEAR = re.compile(r"[12]\d{3}")


def first_date(text: str) -> str | None:
    """As YYYY-MM-DD."""
    found = []
    for form in _FORMS if _HAS_YEAR.search(text) else ():
        for match in form.finditer(text):
            month = int(match["month"]) if match["month"].isdecimal() else MONTHS.get(match["month"].lower(), 0)
            with suppress(ValueError):
                found.append((match.start(), date(int(match["year"]), month, int(match["day"])).isoformat()))
    return min(found)[1] if found else None
