"""Count the JPEG images on each page of a site, without downloading any.

python examples/count_jpegs.py https://example.org out
"""

import sys

import gossamer

seed, folder = sys.argv[1:]
crawl = gossamer.crawl(seed, folder, max_pages=500)

for page in crawl.pages(facts=True):
    print(page["jpeg_images"], page["url"], sep="\t")
