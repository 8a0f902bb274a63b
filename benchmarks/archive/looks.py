"""Compares screenshots of WordPress, MediaWiki and a routed app: live, in `replay`, in ReplayWeb.page and on disk.

Needs Chromium, and the package that GOSSAMER_REPLAYWEBPAGE names. Only the live pictures are taken by a browser that
can reach the site.
"""

import os
import random
import tempfile
from base64 import b64encode
from pathlib import Path
from urllib.parse import urlsplit

from crawls import FULL_SPEED, GOSSAMER, options, real_apps
from measure import check, measure, table
from wayback import browser_tab, replaywebpage, view

import gossamer
from gossamer.crawler.render.browser import find_chromium

SITES = {"wordpress": True, "mediawiki": True, "routed-app": False}  # whether its mirror has to look the same too
ALIKE = 0.0002  # the share of pixels that may differ: about one short word
DIFFERING = """async (pictures) => {
  const [one, other] = await Promise.all(pictures.map(async (data) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${data}`)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
  }));
  return one.filter((pixel, index) => pixel !== other[index]).length / one.length;
}"""


def crawled(seed, folder, given):
    (whitelist := folder.with_suffix(".txt")).write_text(urlsplit(seed).hostname)
    limits = ["--whitelist", whitelist, "--max-pages", str(given.crawl), "--render", given.render]
    measure([GOSSAMER, "crawl", seed, "-o", folder, "--preset", "archive", *limits, *FULL_SPEED])
    return gossamer.open(folder)


def compare(name, seed, scratch, given):
    """The share of pixels in which each way of showing each page differs from the live page."""
    crawl, pictures = crawled(seed, scratch / name, given), Path(given.pictures or scratch)
    first, *others = (page["url"] for page in crawl.pages())
    urls = [first, *random.Random(given.seed).sample(sorted(others), min(given.size - 1, len(others)))]
    crawl.export(wacz := scratch / f"{name}.wacz")
    crawl.export(mirror := scratch / f"{name}-mirror", mirror=True)
    files = dict(line.split("\t")[::-1] for line in (mirror / "files.tsv").read_text("utf-8").splitlines())

    def pictured(tab, way, address_of):
        for number, url in enumerate(urls):
            view(tab, address_of(url), picture=(path := pictures / f"{name}-{number}-{way}.png"))
            yield b64encode(path.read_bytes()).decode()

    with browser_tab(find_chromium(), urlsplit(seed).hostname) as tab:
        live, shown = list(pictured(tab, "live", str)), {"live again": list(pictured(tab, "again", str))}
    with (
        browser_tab(find_chromium(), "127.0.0.1", "*.localhost") as tab,
        crawl.replay() as replay,
        replaywebpage(os.environ["GOSSAMER_REPLAYWEBPAGE"], wacz) as player,
    ):
        ways = {"replay": replay.link, "ReplayWeb.page": player, "mirror": lambda url: (mirror / files[url]).as_uri()}
        shown |= {way: list(pictured(tab, way, address_of)) for way, address_of in ways.items()}
        tab.goto("about:blank")
        shares = {way: [tab.evaluate(DIFFERING, pair) for pair in zip(live, shown[way], strict=True)] for way in shown}
    for way in shares:
        for number, share in enumerate(shares[way]):
            if share > ALIKE:
                print(f"{name}-{number} ({urls[number]}), {way}: {share:.2%} of the pixels differ")
    return shares


def main():
    given = options(
        __doc__,
        size=(10, "pages of each site: its first, and a random sample"),
        seed=(0, "of the sample"),
        crawl=(150, "pages to crawl"),
        render=("auto", "as for crawl"),
        sites=(",".join(SITES), "of those that realapps serves"),
        pictures=("", "a folder for the screenshots"),
    )
    rows, claims = [], {}
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
        for name in given.sites.split(","):
            for way, shares in compare(name, real_apps()[name], Path(scratch), given).items():
                alike = sum(share <= ALIKE for share in shares)
                rows.append(
                    {"site": name, "in": way, "pages": len(shares), "alike": alike, "worst %": 100 * max(shares)}
                )
                if way != "live again" and (way != "mirror" or SITES.get(name)):
                    claims[f"{name} looks the same in {way}"] = alike == len(shares)
    table(rows)
    check(claims)


if __name__ == "__main__":
    main()
