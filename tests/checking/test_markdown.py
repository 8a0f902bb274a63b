"""Markdown files, with the lines of their source."""

import re

import pytest
from folders import build, checked, places
from hypothesis import given, settings
from hypothesis import strategies as st

import gossamer
from gossamer.checking.markdown import line_for_line
from gossamer.page.page import Page
from gossamer.page.places import places as places_in

GUIDE = """\
---
title: "[no link](0)"
---
# Title

A paragraph with `code over
two lines` and [a link](7x), then [one
with a break](7y "and a
title") and ![a picture](9).

> - [![nested](11a)](11b)
>   <a
>   href="12">raw</a> and [a reference][ref]

| a | b |
|---|---|
| [cell](17) | `[code](0)` |

```
[fenced](0)
```

    [indented](0)

<!-- [comment](0)
-->
<p>
  <img src="28">
</p>

The <script> tag, \\[escaped](0), and a footnote[^1] before [the last](<31>).

[ref]: 13
[^1]: word
"""


@pytest.mark.parametrize("spell", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_each_link_is_found_on_its_line(tmp_path, spell):
    result = checked(build(tmp_path, {"guide.md": spell(GUIDE)}))
    expected = ["7x", "7y", "9", "11a", "11b", "12", "13", "17", "28", "31"]
    assert places(result) == [("guide.md", int(name.rstrip("abxy")), f"/{name}") for name in expected]
    assert {row["column"] for row in result} == {None}
    assert result.counts() == {"broken_link": 7, "broken_asset": 3}


def test_headings_have_the_anchors_that_github_gives_them(tmp_path):
    headings = "# Hello, `World`!\n## Q & A\n## Q & A\nÜber_uns 2.0\n---\n## [Linked](b.md) *text*\n## Own {#mine}\n"
    fragments = ["hello-world", "q--a", "q--a-1", "über_uns-20", "linked-text", "mine", "raw", "L3-L5", "q--a-2", "own"]
    files = {"a.md": f'{headings}<a name="raw"></a>', "b.md": "\n".join(f"[x](a.md#{name})" for name in fragments)}
    assert [row["url"] for row in checked(build(tmp_path, files))] == ["/a.md#q--a-2", "/a.md#own"]


def test_links_mean_what_they_do_in_a_repository(tmp_path):
    text = "[a](../src) [b](../api/#use) [c](/api#no) [d](../../up.md) [e]({{site.url}}/x) <img src='../../up.png'>"
    files = {"docs/a.md": f"{text} https://other.test/a_b_c.", "src/x.py": "", "api/README.md": "# Use"}
    result = checked(build(tmp_path, files))
    assert [row["url"] for row in result] == ["/api/README.md#no"]
    assert result.not_checked() == [
        "1 URL outside the scope: add --check-external",
        "Markdown links that lead out of the folder (2), such as ../../up.md in docs/a.md",
        "Markdown links that a template fills in (1), such as {{site.url}}/x in docs/a.md",
    ]


def test_markdown_is_not_blamed_for_the_page_around_it(tmp_path):
    assert not gossamer.check(build(tmp_path, {"a.md": "# A\n[b](b.md)", "b.md": "# A\n"}), kind="all").rows


PIECES = ["\n", "\n", "\n\n", "  \n", "\\\n", "LINK", "LINK", "> ", "- ", "# ", "`", "*", "|", "|-|\n", "text ", "    "]
PIECES += ["&#10;", "<b\n>", "<div>", "```", "[", "](\nx)", "![", "==="]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_markup_moves_a_link_from_its_line(pieces):
    lines = "".join(pieces).split("\n")
    source = "\n".join(line.replace("LINK", f"[a](line{number})") for number, line in enumerate(lines, 1))
    for place in places_in(Page("http://x/", line_for_line(source.encode(), str))):
        if named := re.fullmatch(r"http://x/line(\d+)", place.url):
            assert place.line == int(named[1])


def test_a_fragment_is_found_as_github_finds_it(tmp_path):
    files = {"a.md": "# Set up\n[a](#Set-Up) [b](#user-content-set-up) [c](#Setup) [d](b.html#X)", "b.html": "<p id=x>"}
    assert [row["url"] for row in checked(build(tmp_path, files))] == ["/a.md#Setup", "/b.html#X"]
