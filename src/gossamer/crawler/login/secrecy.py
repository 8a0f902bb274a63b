"""Takes what would open the session out of a response, before anything can store it."""

import re
from collections.abc import Callable, Iterable

from gossamer.fetch.results import Response

_SET_COOKIE = re.compile(rb"^set-cookie2?[ \t]*:(.*\n(?:[ \t].*\n)*)", re.I | re.M)
_CODING = re.compile(rb"^content-encoding(?=[ \t]*:)", re.I | re.M)


def withhold_cookies(response: Response, is_secret: Callable[[str], bool]) -> None:
    """`is_secret` is given a field's value. An empty `set-cookie` stays in `headers`, to say that there was one."""
    if lines := response.headers.get("set-cookie"):
        response.headers["set-cookie"] = "\n".join(line for line in lines.split("\n") if not is_secret(line))
        response.head = _SET_COOKIE.sub(
            lambda field: b"" if is_secret(field[1].decode("latin-1").strip()) else field[0], response.head
        )


def mask(response: Response, secrets: Iterable[bytes]) -> None:
    """For a page that prints them. Lengths stay, but a compressed body is then stored without its coding."""
    for secret in secrets:
        blank = b"0".ljust(len(secret), b"x")  # which in a link still looks like a session id, and is dropped as one
        if secret in response.head:
            response.head = response.head.replace(secret, blank)
            response.location = response.location and response.location.replace(secret, blank)
            for name, value in response.headers.items():
                if (text := secret.decode("latin-1")) in value:
                    response.headers[name] = value.replace(text, blank.decode())
        if secret in response.body:
            response.payload = response.body = response.body.replace(secret, blank)
            if response.headers.pop("content-encoding", None):
                response.head = _CODING.sub(rb"X-Crawler-\g<0>", response.head)
