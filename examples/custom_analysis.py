"""Run a function of your own over every stored page: here, to find images that have no alternative text.

python examples/custom_analysis.py https://example.org out

Edit the function and run it again: the pages are read from the folder, and the site gets no second visit.
"""

import sys

import gossamer


def undescribed_images(page):
    sources = [image.attr("src") for image in page.document.select("img[src]:not([alt])")]
    return {"sources": sources} if sources else None


seed, folder = sys.argv[1:]
crawl = gossamer.crawl(seed, folder, max_pages=500)

for row in crawl.analyse(undescribed_images):
    print(row["url"], *row["sources"], sep="\t")
