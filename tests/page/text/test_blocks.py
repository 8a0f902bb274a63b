"""What blocks keep beside their text."""

from hypothesis import given
from hypothesis import strategies as st

from gossamer.page.blocks import tidy
from gossamer.page.page import Page
from gossamer.page.text.main_text import read_text


def page_of(html):
    return Page("http://site.test/", html.encode(), "text/html; charset=utf-8")


def spans_of(block):
    """Each span's tag, text and target."""
    return [(s.tag, tidy("".join(block.parts[s.start : s.end])), s.target) for s in block.spans]


def spans(html):
    return [spans_of(block) for block in page_of(html)._layout.blocks]


def test_the_main_text_keeps_links_emphasis_and_images():
    html = "<p>Green tea is tea: see <a href=/tea> <b>tea</b>\n <code>now</code></a><img src=cup.png alt=Cup>, or not."
    (block,) = read_text(page_of(html)).blocks
    assert spans_of(block) == [
        ("strong", "tea", ""),
        ("code", "now", ""),
        ("a", "tea now", "http://site.test/tea"),
        ("img", "", "http://site.test/cup.png"),
    ]
    assert (block.text, block.spans[-1].alt) == ("Green tea is tea: see tea now, or not.", "Cup")


def test_a_link_goes_on_through_the_blocks_inside_it():
    found = spans("<a href=/card><h2>Title</h2><p>Its <i>teaser</i></p></a><p>Plain")
    assert found == [[("a", "Title", "/card")], [("em", "teaser", ""), ("a", "Its teaser", "/card")], []]


def test_line_breaks_that_end_a_paragraph_divide_its_spans():
    found = spans("<a href=/1>one</a> <b>two<br> <br>three</b><br>four<br><br><br><a href=/5>five</a>")
    assert found == [[("a", "one", "/1"), ("strong", "two", "")], [("strong", "three", "")], [("a", "five", "/5")]]


def test_cells_keep_their_links():
    assert spans("<table><tr><td>tea<td><a href=/2>tea</a></table>") == [[("a", "tea", "/2")]]


def test_an_image_without_text_stands_beside_a_block():
    (block,) = read_text(page_of("<p><img src=a></p><img src=no hidden><p>Text</p><p><img src=b></p>")).blocks
    assert [spans_of(image) for image in (*block.before, *block.after)] == [
        [("img", "", f"http://site.test/{name}")] for name in "ab"
    ]


SOUP = "<p>|<br>|<br>|<li>|<h2>|<i>|</i>|<code>|</code>|<img>|one|two| "


@given(st.lists(st.sampled_from(SOUP.split("|"))))
def test_a_span_around_everything_holds_each_blocks_text(soup):
    for block in page_of(f"<b>{''.join(soup)}")._layout.blocks:
        (text,) = [text for tag, text, _ in spans_of(block) if tag == "strong"]
        assert "".join(text.split()) == "".join(block.text.split())
