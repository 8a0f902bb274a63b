"""Markdown that real site builders have made into a page reads back as its source."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import missing

import gossamer
from gossamer.testing import Server

SOURCE = (Path(__file__).parent / "every_construct.md").read_text(encoding="utf-8")
MKDOCS = """site_name: Pottery
theme: %s
markdown_extensions: [pymdownx.superfences, pymdownx.tilde, toc: {permalink: true}, pymdownx.highlight: {%s}]"""
SPHINX = "project = 'Pottery'\nextensions = ['myst_parser']\nmyst_enable_extensions = ['strikethrough']"
HUGO = """title = "Pottery"
disableKinds = ["taxonomy", "term"]
markup.highlight = {noClasses = %s, lineNos = true, lineNumbersInTable = %s}"""
LAYOUT = "<title>{{ .Site.Title }}</title>{{ hugo.Generator }}<nav><a href=/>Home</a></nav>%s<footer>Fin</footer>"
# So many classes leave the choice of text to the model.
DESIGNED = "<ul class=menu>{{ range seq 25 }}<li class=item-{{ . }}><a href=/#{{ . }}>Part {{ . }}</a>{{ end }}</ul>"


def mkdocs(theme, highlighting):
    return ["mkdocs", "build", "-d", "built"], {"mkdocs.yml": MKDOCS % (theme, highlighting), "docs/index.md": SOURCE}


def hugo(inline_styles, in_table, layout="<main>{{ .Content }}</main>"):
    files = {"config.toml": HUGO % (inline_styles, in_table), "layouts/index.html": LAYOUT % layout}
    return ["hugo", "-d", "built"], files | {"content/_index.md": f"---\n---\n{SOURCE}"}


BUILDS = {
    "mkdocs": mkdocs("mkdocs", "use_pygments: false"),
    "mkdocs, readthedocs with line numbers": mkdocs("readthedocs", "linenums: true, pygments_lang_class: true"),
    "sphinx": (["sphinx-build", "source", "built"], {"source/conf.py": SPHINX, "source/index.md": SOURCE}),
    "hugo, line numbers in a table": hugo("true", "true"),
    "hugo, line numbers inline": hugo("true", "false"),
    "hugo, designed": hugo("false", "true", DESIGNED + "<div class=content>{{ .Content }}</div>"),
}


def structure(markdown):
    """Each construct with its text, target and language, however it was spelt."""
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    parts = re.split("</?pre>", html.replace(' class="language-text"', ""))  # which builders give for no language
    return [
        part if number % 2 else " ".join(part.split()).replace("> <", ">\n<").split("\n")
        for number, part in enumerate(parts)
    ]


@pytest.mark.parametrize("name", BUILDS)
def test_a_built_page_reads_back_as_its_source(name, tmp_path):
    (program, *arguments), files = BUILDS[name]
    path = os.pathsep.join([os.environ.get("GOSSAMER_TEST_SITE_BUILDERS", ""), os.environ["PATH"]])
    found = shutil.which(program, path=path) or missing(f"{program} is not installed")
    for file, text in files.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(text, encoding="utf-8")
    subprocess.run([found, *arguments], cwd=tmp_path, check=True)
    with Server({"/": (tmp_path / "built/index.html").read_text(encoding="utf-8")}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, max_depth=0)
    [row] = crawl.corpus(links=True, workers=1)
    assert structure(row["text"]) == structure(SOURCE)
