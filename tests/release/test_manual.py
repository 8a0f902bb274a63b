"""The manual's examples run, the commands and options that it names exist, and its links lead somewhere."""

import ast
import json
import re
import shutil
import tomllib

import click
import pytest
from command_tree import commands, name_of, options_of, parse
from doc_examples import PAGES, Reader, blocks_of, prose_of, shell_lines, simple_commands
from support import ROOT, missing

import gossamer
from gossamer.testing import Response, Server, demo_site

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
WITH_EXAMPLES = [page for page in PAGES if {"sh", "console", "python"} & {block.language for block in blocks_of(page)}]
# Every example on these needs a browser, a login, a service or hours.
ONLY_PARSED = {"cockpit.md", "deployment.md", "http.md", "login.md", "rendering.md", "safety.md"}


@pytest.fixture(scope="module")
def site():
    with demo_site() as server:
        feed = f"<rss><channel><item><link>{server.url('/glossary')}</link></item></channel></rss>"
        server.routes["/feed"] = Response(200, {"Content-Type": "application/rss+xml"}, feed)
        added = ("/about", "/news/", "/news/first")
        server.routes |= {path: f"<title>{path}</title><p>More about tea, at {path}." for path in added}
        server.routes["/"] += "".join(f"<a href={path}>{path}</a>" for path in added)
        listed = "".join(f"<url><loc>{server.url(path)}</loc></url>" for path in ("/", "/glossary", *added))
        server.routes["/sitemap.xml"] = Response(200, {"Content-Type": "application/xml"}, f"<urlset>{listed}</urlset>")
        yield server


@pytest.fixture(scope="module")
def finished_crawl(site, tmp_path_factory):
    return gossamer.crawl(site.url(), tmp_path_factory.mktemp("manual") / "out", delay=0, preset="audit").path


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, site, finished_crawl, tmp_path):
    if not shutil.which("bash"):
        missing("bash is not installed")
    first_use = re.search(r".*\bout\b.*", "".join(block.code for block in blocks_of(page)))
    if first_use and not re.search(r"example\.org|--spec|-i ", first_use[0]):
        shutil.copytree(finished_crawl, tmp_path / "out")
    (tmp_path / "seeds.txt").write_text(site.url())
    (tmp_path / "domains.txt").write_text(site.address)
    with Server({}) as outside:  # the proxy for every host but loopback
        reader = Reader(tmp_path, site, outside)
        for block in blocks_of(page):
            reader.follow(block)
    assert outside.targets == []
    assert reader.count or page.name in ONLY_PARSED


@each_page
def test_the_examples_parse(page):
    for block in blocks_of(page):
        if read := {"python": ast.parse, "json": json.loads, "toml": tomllib.loads}.get(block.language):
            read(block.code)
            continue
        for line in shell_lines(block):
            if re.search(r"(^|run: |[|&;] |^[A-Z_]+=\S* )gossamer [a-z]", line):
                for words in simple_commands(line):
                    if words[0] == "gossamer":
                        parse(words[1:])


@pytest.mark.parametrize("line", ["crawl --max-page 3", "graph out --format png", "spec validate x", "why out"])
def test_a_wrong_example_would_be_caught(line):
    with pytest.raises(click.UsageError):
        parse(line.split())


@each_page
def test_the_commands_and_options_in_the_text_exist(page):
    flags = {
        name_of(context): {flag for option in options_of(context) for flag in option.opts + option.secondary_opts}
        for context in commands()
    }
    anywhere = {"--help", "--debug", "--version"}
    for span in re.findall(r"`([^`\n]+)`", prose_of(page)):
        first, second, *_ = [*span.removeprefix("gossamer ").split(), "", ""]
        if span.startswith("gossamer ") and first.isalpha() and first.islower():
            assert first in flags, span
        if known := flags.get(f"{first} {second}") or flags.get(first):
            assert set(re.findall(r"--[a-z][\w-]*", span)) <= known | anywhere, span
        elif re.fullmatch(r"--\w[\w-]*\w", first) and page.name != "benchmarks.md":
            assert first in anywhere.union(*flags.values()), span


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_the_links_resolve(page):
    links = links_of(page)
    assert not [(to, anchor) for to, anchor in links if not to.exists() or (anchor and anchor not in anchors_of(to))]


def test_the_readme_leads_to_every_page():
    assert not sorted(set(PAGES[1:]) - {target for target, _ in links_of(ROOT / "README.md")})
