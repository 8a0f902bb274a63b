import html5lib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.page.page import Page
from gossamer.reports.audit.checks.validity import MAX_PROBLEMS, markup_problems


def problems(html, content_type="text/html; charset=utf-8"):
    page = Page("http://site.test/", html.encode(), content_type)
    return markup_problems(page)


@pytest.mark.parametrize(
    "html",
    [
        "<html><head><title>t</title><body><p>one<p>two<ul><li>a<li><p>b</ul><dl><dt>a<dd>b</dl>",
        "<table><caption>c<colgroup><col><thead><tr><th>a<tbody><tr><td>b<td><p>c<tr><td>d</table>",
        "<select><optgroup label=a><option>1<option>2<optgroup label=b><option>3</select><ruby>a<rt>b<rp>c</ruby>",
        "<p>a<br/><img src=x /><svg><path d='m'/><a><text>t</text></a><foreignObject><p>x</p></foreignObject></svg>",
        "<script>if (a<b) document.write('</div>')</script><textarea></p></textarea><!-- <div> -->",
        "<template><tr><td>a</td></tr></template><ul><li>a<ul><li>b</ul></ul><a href=x><div>b</div></a>",
    ],
)
def test_valid_markup(html):
    assert problems(f"<!doctype html>{html}") == []


@pytest.mark.parametrize(
    ("html", "code", "column"),
    [
        ("<p>a</p><div><p>b", "unclosed-tag", 9),
        ("<div><span>a</div>", "unclosed-tag", 6),
        ("<b><i>a</b></i>", "misnested-tag", 4),
        ("<b><p>a</b></p>", "misnested-tag", 8),
        ("<h1>a</h2>", "misnested-tag", 6),
        ("<p>a</span>", "stray-end-tag", 5),
        ("<p><ul></ul></p>", "stray-end-tag", 13),
        ("<p>a<td>b</td>", "stray-start-tag", 5),
        ("<table><b>a</b></table>", "misplaced-tag", 8),
        ("<body></body><p>a", "after-body", 14),
        ("<p id=a><p id=a>", "duplicate-id", 9),
        ("<p class=a class=b>", "duplicate-attribute", 17),
        ("<meta charset=koi8-r>", "encoding-conflict", 1),
    ],
)
def test_one_mistake_is_one_problem_at_its_place(html, code, column):
    assert [problem[:3] for problem in problems(f"<!doctype html>\n{html}")] == [(code, 2, column)]


def test_a_doctype_is_needed_except_in_xhtml():
    html = '<?xml version="1.0"?><html><body><div/><p>a</p></body></html>'
    assert "missing-doctype" in {problem.code for problem in problems(html)}
    assert problems(html, "application/xhtml+xml") == []


def test_a_hopeless_page_says_that_its_list_is_cut():
    assert [problem.code for problem in problems("</i>" * 50_000)][MAX_PROBLEMS:] == ["too-many-problems"]
    assert [problem.code for problem in problems("<!doctype html>" + "<div>" * 50_000)] == ["nested-too-deeply"]


NAMES = ("div", "p", "span", "b", "a", "ul", "li", "dl", "dd", "h1", "h2", "blockquote")


@given(st.lists(st.sampled_from([f"<{slash}{name}>" for name in NAMES for slash in ("", "/")] + ["x"]), max_size=6))
def test_agrees_with_html5lib_on_whether_there_is_a_fault(pieces):
    html = "<!doctype html><body>" + "".join(pieces)
    reference = html5lib.HTMLParser()
    reference.parse(html)
    assert bool(problems(html)) == bool(reference.errors)


ODD = (
    "table",
    "tr",
    "td",
    "col",
    "svg",
    "math",
    "title",
    "template",
    "select",
    "option",
    "form",
    "body",
    "head",
    "html",
)


@given(
    st.lists(st.sampled_from([form.format(name) for name in NAMES + ODD for form in ("<{}>", "</{}>", "<{}/>", "\n")]))
)
def test_any_tag_soup_gives_places_inside_the_page(pieces):
    html = "".join(pieces)
    assert all(1 <= problem.line <= html.count("\n") + 1 for problem in problems(html))
