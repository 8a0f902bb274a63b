"""nginx, nghttpd and microsocks on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

import trustme
from support import eventually, missing

_NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  log_format seen '$connection $server_protocol $status $request_uri $ssl_session_reused $msec';
  access_log access.log seen;
  ssl_certificate server.pem; ssl_certificate_key server.pem; ssl_protocols TLSv1.2 TLSv1.3;
  server {{ listen 127.0.0.1:{port} {listen}; {directives} }}
}}"""


class Logged(NamedTuple):
    connection: str
    protocol: str
    status: str
    target: str
    resumed: str  # r if it was
    at: str


class Program:
    def __init__(self, folder, scheme):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.host, self.ca_file = folder / str(self.port), f"127.0.0.1:{self.port}", None
        self.origin = f"{scheme}://{self.host}"
        self.folder.mkdir()
        if scheme == "https":
            authority, self.ca_file = trustme.CA(), str(self.folder / "ca.pem")
            authority.cert_pem.write_to_path(self.ca_file)
            issued = authority.issue_cert("127.0.0.1", "localhost", "site.test")
            issued.private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")

    def url(self, target="/"):
        return self.origin + target

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def logged(self, count):
        """nginx writes a line only after it has answered."""
        lines = lambda: (self.folder / "access.log").read_text().splitlines()  # noqa: E731
        eventually(lambda: len(lines()) >= count)
        return [Logged(*line.split(" ")) for line in lines()]

    @contextmanager
    def running(self, name, *arguments):
        program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(f"{name} is not installed")
        command = [program, *map(str, arguments)]
        with (
            (self.folder / "output").open("w") as output,
            subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output) as process,
        ):
            try:
                eventually(lambda: process.poll() is not None or self._is_listening())
                assert process.poll() is None, self.output
                yield self
            finally:
                process.kill()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def nginx(folder, site, listen="ssl http2", directives=""):
    """In front of `site`, one of the test's own servers."""
    server = Program(folder, "https" if "ssl" in listen else "http")
    directives += f" location / {{ proxy_pass {site.origin}; proxy_buffering off; proxy_set_header Host $http_host; }}"
    text = _NGINX.format(port=server.port, listen=listen, directives=directives)
    (server.folder / "nginx.conf").write_text(text if server.ca_file else text.replace("ssl_cert", "# "))
    return server.running("nginx", "-p", server.folder, "-c", "nginx.conf", "-e", "stderr")


def nghttpd(folder, files, *options, tls=True):
    """It speaks only HTTP/2."""
    server = Program(folder, "https" if tls else "http")
    for name, text in files.items():
        (server.folder / name).write_text(text)
    security = ["server.pem", "server.pem"] if tls else ["--no-tls"]
    return server.running("nghttpd", "-a", "127.0.0.1", *options, server.port, *security)


def microsocks(folder, user=None, password=None):
    proxy = Program(folder, "socks5")
    return proxy.running(
        "microsocks", "-i", "127.0.0.1", "-p", proxy.port, *(["-u", user, "-P", password] * bool(user))
    )
