"""`corpus --chunks` and `--since`."""

import random
import re

import pyarrow.parquet
import pytest
from document_files import line, pdf, served
from markdown_it import MarkdownIt
from support import rows, run

import gossamer
from gossamer.testing import Response, Server

MARKDOWN = MarkdownIt("commonmark").enable("table")
OWN_WORD = re.compile(r"w\d+x")


class Writer:
    """Pages in which no word recurs, except in a table's header."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0

    def words(self, most):
        first, self.count = self.count, self.count + self.random.randint(1, most)
        return " ".join(
            f"w{number}x" + self.random.choice(["", "", "", ".", " *", " |"]) for number in range(first, self.count)
        )

    def prose(self):
        tags = self.random.choices(["span", "span", "em", "b", "code"], k=self.random.randint(1, 4))
        return " ".join(f"<{tag}>{self.words(25)}</{tag}>" for tag in tags)

    def block(self):
        some = range(self.random.choice([1, 3, 12]))
        match self.random.randrange(7):
            case 0:
                return "<pre>{}\n```</pre>".format(
                    "\n".join(f"  {self.words(self.random.choice([5, 60]))}" for _ in some)
                )
            case 1:
                cells = "".join(f"<tr><td>{self.words(3)}<td>{self.words(self.random.choice([4, 50]))}" for _ in some)
                return f"<table><tr><th>Name<th>Use{cells}</table>"
            case 2:
                return "<ol>{}</ol>".format("".join(f"<li>{self.words(9)}<ul><li>{self.prose()}</ul>" for _ in some))
            case 3:
                return f"<blockquote><p>{self.prose()}<br>{self.words(9)}</blockquote>"
        return f"<p>{self.prose()}</p>"

    def sections(self):
        ranks = [self.random.randint(2, 4) for _ in range(self.random.randint(2, 6))]
        return [
            [f"<h{rank} id=s{n}>{self.words(2)}</h{rank}>", *(self.block() for _ in range(self.random.randint(1, 4)))]
            for n, rank in enumerate(ranks)
        ]


def html(body, title="Manual"):
    return f"<!doctype html><title>{title}</title><main>{body}</main>"


def chunks_of(tmp_path, body, size=50, **options):
    with Server({"/": body}) as site:
        crawl = gossamer.crawl([site.url()], tmp_path / "crawl", delay=0, documents=True)
    return [row | {"url": row["url"].removeprefix(site.url())} for row in crawl.corpus(chunks=size, **options)]


@pytest.mark.parametrize("size", [12, 40, 150])
def test_chunks_hold_all_text_once_and_an_edit_brings_out_only_its_section(tmp_path, site, size):
    writer = Writer(size)
    pages = {site.url(f"/{number}"): writer.sections() for number in range(12)}

    def publish():
        for url, sections in pages.items():
            site.routes[url.removeprefix(site.origin)] = html("".join(map("".join, sections)))

    publish()
    crawl = gossamer.crawl(list(pages), tmp_path / "crawl", delay=0)
    before = list(crawl.corpus(chunks=size, workers=1))
    assert len({row["id"] for row in before}) == len(before)
    for url, sections in pages.items():
        own = [row for row in before if row["url"].startswith(f"{url}#")]
        for number, section in enumerate(sections):
            texts = [MARKDOWN.render(row["text"]) for row in own if row["url"] == f"{url}#s{number}"]
            source = "".join(section)
            assert OWN_WORD.findall("".join(texts)) == OWN_WORD.findall(source)
            for tag in ("pre", "table", "em"):  # each word is still in what held it
                inside = re.compile(f"<{tag}>.*?</{tag}>", re.DOTALL).findall
                assert OWN_WORD.findall(str(inside("".join(texts)))) == OWN_WORD.findall(str(inside(source)))
            assert all(text.count("<table>") == text.count("<th>Name</th>") for text in texts)
            for whole in (each for each in section if each.startswith(("<pre", "<table"))):
                if len(words := OWN_WORD.findall(whole)) + 2 <= size:
                    assert any(set(words) <= set(OWN_WORD.findall(text)) for text in texts)
    assert max(row["words"] for row in before) <= 1.25 * size

    edited = {}
    for url in writer.random.sample(sorted(pages), 4):
        section = pages[url][number := writer.random.randrange(len(pages[url]))]
        section[writer.random.randrange(1, len(section))] = f"<p>{writer.prose()}</p>"
        edited[url] = f"{url}#s{number}"
    publish()
    crawl.refresh()
    crawl = gossamer.open(crawl.path)
    changes = list(crawl.corpus(chunks=size, since=1, workers=1))
    assert {row["url"] for row in changes} == set(edited.values())
    index = {row["id"]: row for row in before}
    for row in changes:
        if row.pop("change") == "deleted":
            del index[row["id"]]
        else:
            index[row["id"]] = row
    assert index == {row["id"]: row for row in crawl.corpus(chunks=size, workers=1)}
    assert {row["url"] for row in crawl.corpus(since=1, workers=1)} == set(edited)


def test_each_chunk_has_its_headings_and_the_nearest_anchor(tmp_path):
    text = "<p>Tea is steeped in water for as long as its leaves need.</p>"
    body = f"""<div id=all><h1>Tea</h1>{text}
        <section id=green><h2>Green</h2>{text}<h3>No anchor</h3>{text}
        <div class=note><h2>Note</h2>{text}</div>{text}</section>
        <a name="black tea"></a><h2>Black</h2><h3><a id=assam></a>Assam</h3>{text}
        <section id=s-old><span id=old></span><span id=white></span>
        <h2><a class=toc-backref role=doc-backlink href=#c>White</a><a class=headerlink href=#white>¶</a></h2>{text}
        <dl><dt id=silver>Silver needle<dd>{text}</dl></section><a name="red tea"></a><h2>Red</h2>{text}
        <h2 id=green>Again</h2>{text}</div>"""
    assert [(row["url"], *row["headings"][1:]) for row in chunks_of(tmp_path, html(body), 13)] == [
        ("",),
        ("#green", "Green"),
        ("#green", "Green", "No anchor"),
        ("#green", "Green", "No anchor", "Note"),
        ("#green", "Green", "No anchor"),
        ("#assam", "Black", "Assam"),
        ("#white", "White"),
        ("#silver", "White"),
        ("#red%20tea", "Red"),
        ("", "Again"),
    ]


def test_a_chunk_of_a_pdf_names_its_page(tmp_path):
    pages = [
        line(name, 100, size=18) + line(f"{name} tea is steeped in water for as long as its leaves need.", 140)
        for name in ("Green", "Black")
    ]
    chunks = chunks_of(tmp_path, served(pdf(*pages)))
    assert [(row["url"], row["headings"]) for row in chunks] == [("#page=1", ["Green"]), ("#page=2", ["Black"])]


def test_a_label_goes_with_what_follows_and_gives_its_anchor(tmp_path):
    text = "Tea is steeped in water for as long as its leaves need."
    body = f"<h1>Tea</h1><p>{text}<p id=label>For example:<p id=after>{text} Or longer."
    assert [(row["url"], row["text"][:5]) for row in chunks_of(tmp_path, html(body), 16)][1:] == [("#label", "For e")]


def test_text_without_spaces_is_cut_too(tmp_path):
    prose, blob = "茶は水で淹れる飲み物です。" * 60, "0f" * 3000
    chunks = chunks_of(tmp_path, html(f"<meta charset=utf-8><p>{prose}<pre>{blob}</pre>"), 30)
    assert "".join(row["text"].replace("```", "").strip() for row in chunks) == prose + blob
    assert all(row["words"] <= 30 and len(row["text"]) < 1300 and row["text"][-1] in "。`" for row in chunks)


def test_since_tells_what_is_added_changed_and_deleted_but_no_outage(tmp_path, site):
    writer, folder = Writer(1), tmp_path / "crawl"
    texts = {name: " ".join(writer.words(30) for _ in range(30)) for name in ("edited", "gone", "down", "new")}
    texts["twin"] = f"{texts['edited']} And so on."
    site.routes |= {f"/{name}": html(f"<h1>Top {name}</h1><h2>Part</h2><p>{text}") for name, text in texts.items()}
    new, site.routes["/new"] = site.routes["/new"], Response(404)
    gossamer.crawl([site.url(f"/{name}") for name in texts], folder, delay=0, retries=0)
    site.routes |= {"/new": new, "/gone": Response(410), "/down": Response(403)}
    site.routes["/edited"] = site.routes["/edited"].replace("Top", "Summit")
    gossamer.open(folder).refresh()
    crawl = gossamer.open(folder)

    def changes(found):
        return {(row["url"].rpartition("/")[2], row["change"], bool(row["text"])) for row in found}

    expected = {("edited", "changed", True), ("new", "added", True), ("gone", "deleted", False)}
    assert changes(rows("corpus", folder, "--since", 1)) == expected
    # The first chunk has the renamed heading in its text, and the others only in their path.
    expected |= {("edited", "added", True), ("edited", "deleted", False)}
    assert changes(corpus := crawl.corpus(chunks=50, since=1)) == expected
    assert "Next, use --since 2" in str(corpus.summary)
    assert list(crawl.corpus(since=2)) == []
    assert [row["id"] for row in crawl.corpus(chunks=50, since=0)] == [row["id"] for row in crawl.corpus(chunks=50)]
    with pytest.raises(gossamer.UsageError, match="rounds 1 to 2"):
        crawl.corpus(since=3)
    assert "cannot say what was deleted" in run("corpus", folder, "--since", 1, "--format", "txt", code=2).stderr
    run("corpus", folder, "--since", 1, "--chunks", 50, "-o", tmp_path / "x.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "x.parquet").to_pylist() == list(crawl.corpus(chunks=50, since=1))


def test_a_new_template_brings_out_nothing_in_later_rounds(tmp_path, site):
    writer = Writer(2)
    texts = {f"/{number}": writer.prose() for number in range(50)}

    def publish(notice):
        site.routes |= {path: html(f"<p>{text}<p>{notice}") for path, text in texts.items()}

    publish("The shop is closed on Sundays.")
    crawl = gossamer.crawl(map(site.url, texts), tmp_path / "crawl", delay=0)
    first = list(crawl.corpus(workers=1))
    publish("We have moved, and are open every day.")
    for since in (1, 2):
        crawl = crawl.refresh()
        assert list(crawl.corpus(since=since, workers=1)) == []
    assert list(crawl.corpus(workers=1)) == first
