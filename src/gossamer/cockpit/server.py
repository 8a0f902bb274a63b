"""Binds the socket, decides how far the server is exposed, and runs it."""

import ipaddress
import os
import re
import secrets
import socket
import threading
from collections.abc import Sequence
from urllib.parse import quote

import uvicorn

from gossamer.cockpit.access import name_in
from gossamer.cockpit.app import create_app
from gossamer.cockpit.sign_in import Policy
from gossamer.errors import UsageError
from gossamer.workspace.jobs import TOKEN_VARIABLE
from gossamer.workspace.root import Workspace


class Server:
    def __init__(self, root: str, host: str, port: int, names: Sequence[str], *, allow_private: bool) -> None:
        given = os.environ.get(TOKEN_VARIABLE, "").strip()
        if given and not re.fullmatch(r"[!-~]+", given):
            raise UsageError(f"{TOKEN_VARIABLE} must be printable ASCII without spaces. Change it, or unset it.")
        if bad := [name for name in names if not name_in(name)]:
            raise UsageError(f"--allow-host {bad[0]} is not a host name. Write it like crawls.example.org.")
        self._socket = _listening(host, port)
        address, port = self._socket.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        # A further name means a proxy in front, and so other people, even on loopback.
        self.exposed = not bound.is_loopback or bool(names)
        self.workspace = Workspace(root, public_only=self.exposed and not allow_private)
        self.made_token = not given
        token = given or secrets.token_urlsafe(24)
        own = ["localhost", host, *(() if bound.is_loopback else [socket.gethostname()])]
        self._policy = Policy(token, frozenset(filter(None, map(name_in, (*own, *names)))), f"gossamer-{port}")
        shown = "localhost" if bound.is_unspecified else f"[{address}]" if bound.version == 6 else address
        self.address = f"http://{shown}:{port}/"
        self.login_link = f"{self.address}?token={quote(token, safe='')}"

    def run(self) -> None:
        threading.Thread(target=self.workspace.revive, daemon=True).start()
        config = uvicorn.Config(
            create_app(self.workspace, self._policy),
            log_level="warning",
            access_log=False,  # it would hold the token of the login link
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([self._socket])


def _listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        cause = os.strerror(code) if (code := getattr(error, "errno", 0) or 0) > 0 else "the name is not known"
        raise UsageError(f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host.") from error
