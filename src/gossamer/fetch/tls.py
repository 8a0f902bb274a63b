"""TLS set up to accept what browsers accept."""

import os
import re
import ssl
from functools import lru_cache
from pathlib import Path

from gossamer.errors import UsageError
from gossamer.spec.text import decode

_LEGACY_SERVER_CONNECT = 0x4  # named in `ssl` only from Python 3.12


@lru_cache(maxsize=8)  # loading the system's authorities costs as much as dozens of pages
def client_context(ca_file: str | None, insecure: bool, http2: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers("DEFAULT:@SECLEVEL=0" if insecure else "DEFAULT")  # Python's own list omits some in wide use
    if insecure:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
        return context
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_default_certs()
    folder = ssl.get_default_verify_paths().capath
    if not context.cert_store_stats()["x509_ca"] and not (folder and os.listdir(folder)):
        import certifi

        context.load_verify_locations(certifi.where())
    if ca_file:
        _trust(context, ca_file)
    return context


def check_ca_file(path: str) -> None:
    _trust(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), path)


def read_certificates(path: str | os.PathLike[str]) -> str | bytes:
    """PEM as text, without the private key that such files sometimes hold too; DER as it is."""
    data = Path(path).read_bytes()
    blocks = re.findall(r"-----BEGIN [A-Z0-9 ]*CERTIFICATE-----.*?CERTIFICATE-----", decode(data, "replace"), re.DOTALL)
    pem = "".join(f"{line}\n" for block in blocks for line in block.splitlines())
    return pem.encode("ascii", "ignore").decode() or data


def _trust(context: ssl.SSLContext, path: str) -> None:
    try:
        context.load_verify_locations(cadata=read_certificates(path))
    except (ssl.SSLError, ValueError):
        raise UsageError(f"--ca-file {path} holds no certificate. Give a PEM or DER file.") from None
    except OSError as error:
        raise UsageError(f"--ca-file {path} cannot be read: {error.strerror}. Check the path.") from None


def refuses_protocols(error: BaseException | None) -> bool:
    """Whether it is the ALPN alert, for which older Pythons have no `reason`."""
    return isinstance(error, ssl.SSLError) and "no application protocol" in str(error)


def describe(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = error.verify_message.rstrip(".")
        return f"the certificate is not trusted: {cause}; to accept it, pass --insecure, or its authority as --ca-file"
    if refuses_protocols(error):
        return "the TLS handshake failed: the server speaks neither HTTP/1.1 nor HTTP/2"
    if isinstance(error, ssl.SSLError) and error.reason:
        return f"the TLS handshake failed: {error.reason.lower().replace('_', ' ')}"
    return "the server closed the connection during the TLS handshake"
