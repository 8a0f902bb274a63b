"""Print the twenty commonest words in a site's main text.

python examples/word_count.py https://example.org out
"""

import sys

import gossamer

seed, folder = sys.argv[1:]
crawl = gossamer.crawl(seed, folder, max_pages=500)

for row in crawl.words(top=20):
    print(row["count"], row["word"], sep="\t")
