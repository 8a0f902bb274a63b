"""When to doubt a session, and what settles the doubt. It receives answers, and sends nothing.

A lapsed session may show as a login form, but also as a 404, or as the public version of a page. So where pages offer
to log out, one that does not is doubted too, and the latest that did is asked for again as a witness.
"""

from dataclasses import dataclass

from gossamer.crawler.login.signs import Signs
from gossamer.fetch.results import Response
from gossamer.web.messages import GONE

_FUTILE_LOGINS = 2  # in a row, on a guess
_FALSE_ALARMS, _ONE_IN = 10, 10  # over pages that merely lack the offer: so many, and then one for so many answers


@dataclass
class Doubts:
    witness: str | None = None
    witness_is_inside: bool = False  # it offered to log out, so it can vouch for the session
    has_worked: bool = False  # some answer since the login was no refusal
    _futile: int = 0
    _answers: int = 0
    _false_alarms: int = 0

    def begin(self, landing: str | None) -> None:
        self.witness, self.witness_is_inside, self.has_worked = landing, landing is not None, False

    def arise(self, response: Response, signs: Signs) -> bool:
        if signs.is_refusal:
            return True
        if signs.is_inside or not self.witness_is_inside:
            return False
        may_cry_wolf = self._false_alarms < _FALSE_ALARMS + self._answers // _ONE_IN
        return response.status in GONE or (signs.is_page and response.status == 200 and may_cry_wolf)

    def accept(self, response: Response, signs: Signs) -> None:
        """An answer that stands."""
        self._answers += 1
        if not signs.is_refusal and response.status < 400:
            self.has_worked = True
            is_fit = response.status == 200 and response.body and not response.key
            if is_fit and (signs.is_inside or not self.witness_is_inside):
                self.witness, self.witness_is_inside = response.url, signs.is_inside

    def has_lapsed(self, doubted: Response, signs: Signs, witness: Signs | None) -> bool:
        if witness and (witness.is_refusal or (self.witness_is_inside and not witness.is_inside)):
            return True
        if witness and self.witness_is_inside:
            self._false_alarms += doubted.status == 200 and not signs.is_refusal
            return False
        return signs.is_refusal and self.has_worked and self._futile < _FUTILE_LOGINS  # only a login can tell

    def note_retry(self, signs: Signs) -> None:
        self._futile = self._futile + 1 if signs.is_refusal else 0
