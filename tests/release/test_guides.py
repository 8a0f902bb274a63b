"""The examples in the guides run, against a local blog in place of example.org."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from blogs import blog, rss, urlset
from support import ROOT

from gossamer.testing import Server


@pytest.mark.parametrize("guide", ["discovery.md", "migrating.md"])
def test_the_examples_run(guide, tmp_path):
    routes = blog(articles=25) | {"/sitemap.xml": urlset("/news/a"), "/feed": rss("/about")}
    routes["/news/a"] = routes["/about"]
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs" / guide).read_text(encoding="utf-8"), re.DOTALL)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with Server(routes) as site:
        for language, code in blocks:
            code = code.replace("https://example.org", site.origin).replace("example.org", site.host)
            if language == "sh":
                code = re.sub(r"^(gossamer \w+)", r"\1 --delay 0", code, flags=re.MULTILINE)
            else:
                code = re.sub(r"\b(max_pages|max_seen_urls)=", r"delay=0, \1=", code)
            shell = ["sh", "-e"] if language == "sh" else [sys.executable]
            requests_before = len(site.requests)
            subprocess.run([*shell, "-c", code], cwd=tmp_path, env=environment, check=True)
            assert len(site.requests) > requests_before
    assert blocks
