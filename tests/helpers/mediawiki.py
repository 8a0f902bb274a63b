"""A real MediaWiki, from Debian's package, on PHP's built-in server with a SQLite database."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

from support import missing

SOURCE = Path("/usr/share/mediawiki")
SETTINGS = """
$wgGroupPermissions['*']['noratelimit'] = true;
$wgJobRunRate = 0;
$wgPingback = false;
$wgUseInstantCommons = false;
$wgEnableEmail = false;
"""


class Wiki:
    def __init__(self, origin):
        self.origin = origin
        self.api = f"{origin}/api.php"

    def url(self, title):
        return f"{self.origin}/index.php/{quote(title.replace(' ', '_'), safe=';@$!*(),/~:')}"

    def call(self, **parameters):
        form = urlencode({"format": "json", "formatversion": 2, **parameters}).encode()
        with build_opener(ProxyHandler({})).open(self.api, form, timeout=60) as reply:
            return json.load(reply)

    def write(self, title, wikitext):
        """Create or replace an article."""
        reply = self.call(action="edit", title=title, text=wikitext, token="+\\")
        assert reply.get("edit", {}).get("result") == "Success", reply
        self.call(action="query")  # the server takes one request at a time, so the edit is indexed after this


@contextmanager
def running_wiki(folder):
    """Install a fresh wiki in `folder` and serve it on loopback."""
    if not (shutil.which("php") and (SOURCE / "api.php").exists()):
        missing("MediaWiki is not installed: apt-get install mediawiki php-cli php-sqlite3")
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    origin, settings = f"http://127.0.0.1:{port}", folder / "LocalSettings.php"
    options = {"dbtype": "sqlite", "dbpath": folder, "confpath": folder, "server": origin, "scriptpath": ""}
    arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    install = ["php", SOURCE / "maintenance/install.php", *arguments, "--pass", os.urandom(12).hex(), "Test", "Admin"]
    installed = subprocess.run(install, capture_output=True, text=True)
    assert installed.returncode == 0, installed.stdout + installed.stderr
    settings.write_text(settings.read_text() + SETTINGS + f"$wgCacheDirectory = '{folder}/cache';\n")
    command = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", SOURCE]
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}
    with (folder / "server.log").open("w") as log, subprocess.Popen(command, env=environment, stderr=log) as server:
        try:
            wait_for_port(port, server)
            yield Wiki(origin)
        finally:
            server.kill()


def wait_for_port(port, server):
    while True:
        assert server.poll() is None, "the server ended before it listened"
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            time.sleep(0.05)
