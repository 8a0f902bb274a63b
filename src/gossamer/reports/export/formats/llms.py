"""A crawl as llms.txt (llmstxt.org), which lists its pages, or as llms-full.txt, which holds their text."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from os.path import commonprefix
from urllib.parse import unquote

from gossamer.crawler.status import status_of
from gossamer.errors import GossamerError
from gossamer.offline.analyser import Analyser
from gossamer.output.files import write_text
from gossamer.output.rows import Row
from gossamer.page.blocks import Block, Kind, Span, tidy
from gossamer.page.facts import FACTS
from gossamer.page.text.markdown import to_markdown
from gossamer.reports.catalogue.corpus import Corpus
from gossamer.reports.downloads import Download, Section
from gossamer.reports.export.base import Export, Exported
from gossamer.reports.subject import subject_of
from gossamer.reports.text.reading import TEXT
from gossamer.reports.text.texts import text_of
from gossamer.store.scratch_sort import SortedLines
from gossamer.web.urls import origin_of

_FULL = "llms-full.txt"
_NOTE, _SENTENCE = 200, 50  # characters
_FOLDER = re.compile(r"([^/?#]+)/[^?#]")  # that holds more than its own index


def write(analyser: Analyser, target: str) -> Exported:
    analyser.update(TEXT, FACTS)
    is_full, counts = target.lower().endswith(_FULL), Counter[str]()
    corpus = Corpus(analyser, comments=False, links=is_full)
    rows = _indexable(analyser, corpus, counts)
    if (first := next(rows, None)) is None:
        raise GossamerError("The crawl has no text outside pages marked noindex. Nothing was written.")
    rows = chain([first], rows)
    write_text(chain([_opening(analyser)], map(_whole, rows) if is_full else _lists(analyser, rows)), target)
    listed = counts.pop("pages")
    left_out = counts + corpus.summary.dropped_pages + corpus.summary.dropped_documents
    reasons = ", ".join(f"{count:,} {why}" for why, count in left_out.most_common())
    return Exported(target, {"pages": listed}, [f"Pages left out: {reasons}."] if left_out else [])


_SECTION = Section("Text corpus", "", [Download("llms.txt", "llms.txt"), Download(_FULL, _FULL)])
EXPORT = Export(
    f"the pages, for language models; {_FULL} has their text",
    write,
    ("llms.txt", _FULL),
    example="llms.txt",
    section=_SECTION,
)


def _indexable(analyser: Analyser, rows: Iterable[Row], counts: Counter[str]) -> Iterator[Row]:
    for row in rows:
        entry = analyser.reader.find(row["url"])
        is_hidden = bool(entry and entry.capture and entry.capture.noindex)
        counts["marked noindex" if is_hidden else "pages"] += 1
        if not is_hidden:
            yield row


def _seeds(analyser: Analyser) -> list[str]:
    """Where the first of them lead."""
    entries = filter(None, map(analyser.reader.find, analyser.reader.folder.spec().get_seed_urls()[:100]))
    return [analyser.reader.redirect_chain(entry)[-1].row.url for entry in entries]


def _opening(analyser: Analyser) -> str:
    """One site has the name and the summary of its first page."""
    seeds, subject = _seeds(analyser), subject_of(analyser.reader)
    home = text_of(analyser, seeds[0]) if len(set(map(origin_of, seeds))) == 1 else None
    summary = (home and _about(analyser, seeds[0])) or f"The pages of {subject}."
    # The convention's own parser finds the summary only if a paragraph follows it.
    origin = "Made from a crawl." if status_of(analyser.reader).complete else "Made from a crawl that lacks some pages."
    title = _heading((home and home.title) or subject, 1)
    return to_markdown([title, Block(summary, quotes=(0,)), Block(origin)]) + "\n"


def _about(analyser: Analyser, url: str) -> str:
    """A page's description, or else its first paragraph of prose."""
    facts = analyser.result(FACTS, url)
    if not (text := facts and facts.description and tidy(facts.description.text)):
        blocks = page.blocks if (page := text_of(analyser, url)) else []
        prose = (block for block in blocks if block.kind is Kind.PARAGRAPH and not block.boxed)
        text = next((tidy(block.text) for block in prose if len(block.text) - block.linked >= _SENTENCE), "")
    return text if len(text) <= _NOTE else textwrap.wrap(text[: 2 * _NOTE], _NOTE)[0] + "…"


def _lists(analyser: Analyser, rows: Iterable[Row]) -> Iterator[str]:
    """One for each folder below that of the seeds."""
    folders = [seed.partition("?")[0].split("/")[:-1] for seed in _seeds(analyser)]
    root = "/".join(commonprefix(folders)) + "/"  # noqa: RUF071
    with closing(SortedLines()) as lines:
        for number, row in enumerate(rows):
            lines.add(f"{_section(row['url'], root)}\t{number:012}\t{_item(analyser, row)}\n".encode())
        for name, items in groupby((line.decode().split("\t", 2) for line in lines), key=lambda fields: fields[0]):
            yield f"\n{to_markdown([_heading(name or 'Pages', 2)])}\n\n"
            yield from (item for _, _, item in items)


def _section(url: str, root: str) -> str:
    is_below = root.count("/") > 2 and url.startswith(root)
    base = root if is_below else f"{origin_of(url)}/"
    folder = _FOLDER.match(url, len(base))
    host = "" if root.startswith(base) else base.split("/")[2]
    return tidy("/".join(filter(None, [host, folder and unquote(folder[1])])))


def _item(analyser: Analyser, row: Row) -> str:
    """The usual parsers end a name at the first ] and an address at the first ), escaped or not."""
    name = tidy(row["title"] or row["url"]).translate(str.maketrans("[]", "()"))
    link = Span("a", 0, 1, row["url"].replace("(", "%28").replace(")", "%29"))
    parts = (name, f": {about}") if (about := _about(analyser, row["url"])) else (name,)
    return to_markdown([Block("".join(parts), indent=1, bullet="-", spans=(link,), parts=parts)])


def _whole(row: Row) -> str:
    heading, _, text = row["text"].partition("\n")
    if not heading.startswith("# "):
        heading, text = to_markdown([_heading(row["title"] or row["url"], 1)]), row["text"]
    source = row["url"].replace("](", "%5D(").replace("<", "%3C") + " (cut short)" * row["truncated"]
    return f"\n{heading}\nSource: {source}\n\n{text.lstrip()}".rstrip() + "\n"


def _heading(text: str, rank: int) -> Block:
    return Block(tidy(text), Kind.HEADING, rank=rank)
