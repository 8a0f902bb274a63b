"""Each archived site gets an origin of its own under `localhost`, so that its paths and its scripts work unchanged.

https://example.org/a is served as http://example.org.https.replay.localhost:PORT/a. `page.js` has the same rule.
"""

import re
from dataclasses import dataclass

from gossamer.web.urls import host_of, hostname_of, target_of

HOME = "replay.localhost"

_SITE = re.compile(rf"(?:_([0-9a-f-]+)_|([^/:@]+?))\.(https?)(?:-(\d+))?\.{re.escape(HOME)}(?::\d+)?")


@dataclass(frozen=True)
class Origins:
    port: int

    @property
    def home(self) -> str:
        """That of the list of pages and of the frame around each. Nothing archived runs there."""
        return f"http://{HOME}:{self.port}"

    @property
    def sites(self) -> str:
        """All the others, as a Content-Security-Policy names them."""
        return f"http://*.{HOME}:{self.port}"

    def address(self, url: str) -> str:
        """Where a normalised URL is served."""
        name = hostname_of(url)
        scheme = url.partition(":")[0] + host_of(url).removeprefix(name).replace(":", "-")
        label = f"_{name[1:-1].replace(':', '-')}_" if name.startswith("[") else re.sub(r"\.$", "._", name)
        return f"http://{label}.{scheme}.{HOME}:{self.port}{target_of(url)}"


def archived_origin(host: str) -> str | None:
    """The origin that a Host header stands for."""
    if not (site := _SITE.fullmatch(host.lower())):
        return None
    address, name, scheme, port = site.groups()
    name = f"[{address.replace('-', ':')}]" if address else re.sub(r"\._$", ".", name)
    return f"{scheme}://{name}{f':{port}' if port else ''}"
