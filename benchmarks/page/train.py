"""Trains the model that chooses a page's text, and writes its weights into the package.

Afterwards raise the version of TEXT in gossamer/page/text/main_text.py, so that stored texts are read again.
"""

from pathlib import Path

from crawls import options
from page._sets import DATA_OPTION, articles, page_types
from page._training import lessons_of, train

from gossamer.page.text.model import weights


def main():
    given = options(__doc__, data=DATA_OPTION, output=(Path(str(weights.FILE)), "the file to write"))
    lessons = lessons_of(page_types(given.data) + articles(given.data))
    weights.save(train(lessons), given.output)
    print(f"Trained on {len(lessons):,} pages: {given.output}, {given.output.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
