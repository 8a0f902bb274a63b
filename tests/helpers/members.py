"""A site with a login form, whose sessions can lapse."""

import re
import secrets
import threading
from urllib.parse import parse_qsl

from visiting import links, moved

from gossamer.testing import Response, Server

PASSWORD = "pa55 wörd&=7"
FORM = """<!doctype html><title>Log in</title><form action="/search"><input name="q"></form>{complaint}
<form method="post" action="/register"><input name="name"><input name="mail"><input type="password" name="password">
</form><form method="post" action="{action}"><input type="hidden" name="csrf" value="{token}"><input name="name">
<input type="password" name="password"><input type="checkbox" name="stay"><button name="go" value="1">Go</button></form>
"""
REFUSALS = {
    "redirect": lambda site, request: moved(f"/login?next={request.target}"),
    "form": lambda site, request: FORM.format(complaint="", action="/login", token="none"),
    "403": lambda site, request: Response(403, body="<p>Forbidden"),
    "404": lambda site, request: Response(404, body="<p>Nothing here"),
    "teaser": lambda site, request: f"<title>{request.target}</title><p>A teaser of {request.target}",
}


class Members(Server):
    """/ leads to /p/0, /p/1 and so on. A session lasts for `lasts` pages, after which strangers get the `refusal`."""

    def __init__(self, pages=8, lasts=10**6, refusal="redirect", logout='<a href="/logout">Log out</a>', **options):
        routes = {"/robots.txt": Response(404), "/login": self._login, "/logout": self._logout, "/bye": self._logout}
        super().__init__(routes, fallback=self._page, **options)
        self.pages, self.lasts, self.refusal, self.logout, self.action = (
            pages,
            lasts,
            REFUSALS[refusal],
            logout,
            "/login",
        )
        self.sessions, self.cookies, self.extra, self._lock = {}, [], "", threading.Lock()
        self.rejection = lambda: self._form('<p class="error">Wrong password for ann.</p>')

    @property
    def login(self):
        return {"url": self.url("/login"), "name": "ann", "password": PASSWORD}

    @property
    def posts(self):
        return [request for request in self.requests if request.method == "POST"]

    def _cookie(self):
        self.cookies.append(value := "k1" + secrets.token_hex(12))
        return value, {"Set-Cookie": f"sid={value}; Path=/"}

    def _sent(self, request):
        return "".join(re.findall(r"sid=(\w+)", request.headers.get("cookie", "")))

    def _form(self, complaint=""):
        value, header = self._cookie()
        return Response(200, header, FORM.format(complaint=complaint, action=self.action, token=value[::-1]))

    def _login(self, request):
        if request.method == "GET":
            return self._form()
        wanted = {"csrf": self._sent(request)[::-1], "go": "1", "name": "ann", "password": PASSWORD}
        if dict(parse_qsl(request.body.decode())) != wanted:
            return self.rejection()
        value, header = self._cookie()
        self.sessions[value] = self.lasts
        return Response(303, header | {"Location": "/account"})

    def _logout(self, request):
        self.sessions.pop(self._sent(request), None)
        return moved("/login")

    def _page(self, request):
        if request.target.startswith("/login?"):
            return self._form()
        with self._lock:
            left = self.sessions.get(session := self._sent(request), 0)
            self.sessions[session] = max(0, left - (request.target != "/account"))
        if not left:
            return self.refusal(self, request)
        inside = links(*(f"/p/{number}" for number in range(self.pages))) + self.extra if request.target == "/" else ""
        body = f"<title>{request.target}</title><p>For members: {request.target} {inside}{self.logout}"
        return Response(200, {"Set-Cookie": f"sid={session}; Path=/"}, body)
