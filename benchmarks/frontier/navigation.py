"""Articles known after 30 visits to a synthetic blog: `gossamer discover --crawl` against breadth-first order."""

import subprocess
import sys
from tempfile import TemporaryDirectory

from blogs import blog
from crawls import options

import gossamer
from gossamer.testing import Server

options(__doc__)
with Server(blog()) as site, TemporaryDirectory() as folder:
    command = [sys.executable, "-m", "gossamer", "discover", "--crawl", site.url(), "--delay", "0", "-q"]
    found = subprocess.check_output(command, text=True).count("/posts/")
    plain = gossamer.crawl(site.url(), folder, max_pages=30, delay=0)
    baseline = sum("/posts/" in row["url"] for row in plain.pages(all=True))
print(f"discover {found}, breadth-first {baseline}")
