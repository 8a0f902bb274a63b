"""The link handling that the Scrapy and Crawlee crawls share: one XPath, a set of URLs, the seeds' hosts."""

from pathlib import Path
from urllib.parse import urljoin, urlsplit

LINKS = "//a/@href | //area/@href | //frame/@src | //iframe/@src"


class Frontier:
    def __init__(self, seeds_file):
        self.seeds = Path(seeds_file).read_text().split()
        self.seen = set(self.seeds)
        self.hosts = {urlsplit(seed).netloc for seed in self.seeds}
        self.pages = []

    def visit(self, url, selector):
        """Note a page and yield its new links. Strings come straight from lxml, with no Selector for each link."""
        self.pages.append(url)
        for href in {href.partition("#")[0].strip() for href in selector.root.xpath(LINKS, smart_strings=False)}:
            try:
                link = urljoin(url, href.replace("\\", "/"))
                if link not in self.seen:
                    self.seen.add(link)
                    if link.startswith("http") and urlsplit(link).netloc in self.hosts:
                        yield link
            except ValueError:
                continue

    def save(self, path):
        Path(path).write_text("\n".join(self.pages))
