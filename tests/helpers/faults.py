"""Walls and outages, and a site that falls behind one at a chosen request."""

import random
import threading
from urllib.parse import quote
from uuid import uuid4

from gossamer.testing import Response, Server

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def prose(seed, words=60):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(words))


def article(name, *hrefs, head=""):
    links = "".join(f'<a href="{href}">{prose(href, 2)}</a> ' for href in hrefs)
    title = prose(f"title {name}", 3)
    return f"<!doctype html><title>{title}</title>{head}<h1>{title}</h1><p>{prose(name)}</p><p>{links}"


def notice(title, text):
    return f"<!doctype html><title>{title}</title><h1>{title}</h1><p>{text}</p>"


LOGIN = notice("Sign in", '<form method="post"><input name="user"><input type="password" name="secret"></form>')
CONSENT = notice("We value your privacy", "We and our partners use cookies. <button>Accept all</button>")
AGE = notice("Age verification", "You must be at least 18 to enter. <button>Enter</button>")


def _cut_off(request):
    request.send(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 900\r\n\r\n<title>The start")


def _stalled(request):
    _cut_off(request)
    request.stall()


def _sent_to(place):
    return lambda request: Response(302, {"Location": f"{place}?next={quote(request.target)}"})


# These say what they are, so that one answer is proof enough.
WALLS = {
    "vendor's header": Response(403, {"cf-mitigated": "challenge"}, notice("Just a moment...", "")),
    "vendor's 202": Response(202, {"x-amzn-waf-action": "challenge"}, ""),
    "bot check": lambda _: notice("Security check", f"Please confirm that you are not a robot. Ray {uuid4().hex}"),
    "firewall's 403": lambda _: Response(403, body=notice("Access Denied", f"Reference #18.{uuid4().hex}")),
    "consent page": CONSENT,
    "consent redirect": _sent_to("/consent"),
    "age redirect": _sent_to("/age-gate"),
    "login form": LOGIN,
    "login redirect": _sent_to("/login"),
    "maintenance": notice("Maintenance", "We are down for scheduled maintenance, and will be back soon."),
}
# These are known only by standing in the place of a page that worked before.
MUTE_WALLS = {
    "bare 403": Response(403, body="Forbidden"),
    "bare 401": Response(401, body=""),
    "foreign notice": lambda _: notice(
        "Hetkinen", f"Tarkistamme selaintasi, odota hetki ennen kuin jatkat {uuid4().hex}"
    ),
    "redirect to itself": lambda request: Response(307, {"Location": request.target, "Set-Cookie": "seen=1"}),
    "one redirect": Response(302, {"Location": "/held"}),
}
OUTAGES = {
    "500": Response(500, body="Internal Server Error"),
    "503": Response(503, body=notice("Down for maintenance", "Back soon.")),
    "522": Response(522, body="Connection timed out"),
    "reset": lambda request: request.reset(),
    "disconnect": _cut_off,
    "stall": _stalled,
}
FAULTS = WALLS | MUTE_WALLS | OUTAGES
OWN_PAGES = {"/login": LOGIN, "/consent": CONSENT, "/age-gate": AGE, "/held": notice("Hetkinen", prose("held", 12))}


def tree(size, seed=0):
    """Each page links to its children, and to two pages anywhere."""
    chance, names = random.Random(seed), ["/", *(f"/{prose(number, 1)}" for number in range(1, size))]
    return {
        name: article(name, *names[4 * at + 1 : 4 * at + 5], *chance.sample(names, 2)) for at, name in enumerate(names)
    }


class FaultySite(Server):
    """After `start` requests, `length` of them meet the fault."""

    def __init__(self, pages, fault=None, start=0, length=10**9):
        super().__init__(fallback=self._answer_to)
        self.pages, self.fault, self.start, self.length = pages, fault, start, length
        self.asked = self.faulted = 0
        self._counting = threading.Lock()

    def _answer_to(self, request):
        if (path := request.target.partition("?")[0]) in OWN_PAGES:
            return OWN_PAGES[path]
        with self._counting:
            self.asked += 1
            is_faulty = self.fault is not None and self.start < self.asked <= self.start + self.length
            self.faulted += is_faulty
        if is_faulty:
            return self.fault(request) if callable(self.fault) else self.fault
        return self.pages.get(path) or Response(404, body=notice("Not found", "There is no such page."))

    def lift(self):
        self.fault = None


def cookie_file(folder):
    (path := folder / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tmade-up\n")
    return path
