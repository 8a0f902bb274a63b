"""A throwaway certificate authority that issues each host's certificate when a client first asks for it."""

import functools
import ssl
from pathlib import Path


class Authority:
    def __init__(self, ca_file: Path) -> None:
        try:
            import trustme
        except ImportError as error:
            raise ImportError("a synthetic web with tls=True needs trustme: pip install trustme") from error
        self._authority = trustme.CA()
        self._authority.cert_pem.write_to_path(str(ca_file))
        self.context = functools.lru_cache(4096)(self._new_context)

    def _new_context(self, name: str) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._authority.issue_cert(name).configure_cert(context)
        context.sni_callback = self._choose
        return context

    def _choose(self, connection: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> None:
        if name:
            connection.context = self.context(name)
