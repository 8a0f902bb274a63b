"""The archive for a client that is no browser, such as curl or a script, and may not resolve names under `localhost`.

Every capture is at /URL on the address that it asked, and so are the files and links that a page names.
"""

from gossamer.archive.replay.holdings import Held
from gossamer.archive.replay.own_pages import own_page
from gossamer.archive.replay.rewriting import Reference, Role
from gossamer.archive.replay.sites import Sites

# Should an old browser be taken for such a client, nothing archived runs in the server's own origin.
POLICY = "default-src 'self' data: 'unsafe-inline'; script-src 'none'; form-action 'none'; sandbox allow-same-origin"


class PlainSites(Sites):
    @property
    def _script(self) -> None:
        return None

    def _place(self, url: str) -> str:
        return f"/{url}"

    def _address(self, reference: Reference) -> str:
        written, url, fragment, role = reference
        if written.startswith("#") or (role is Role.GUESS and not self.find(url)):
            return written
        return self._place(url) + fragment

    def _footer(self, held: Held) -> str:
        return own_page("footer", capture=held.capture)
