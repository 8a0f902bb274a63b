import pytest
from turbohtml import parse

from gossamer.web.plain_text import MOST_CELLS, plain_text

NUMBERS = range(MOST_CELLS // 2)
TABLE = "<table>" + "".join(f"<tr><th>r{n}<td>a <b>b</b><p>c<script>no</script><td>" for n in NUMBERS) + "</table>"
WORDS = [word for n in NUMBERS for word in (f"r{n}", "a", "b", "c")]


@pytest.mark.parametrize(
    ("html", "selector"),
    [(f"x{TABLE}y", "body"), *((f"<table><tr><td>x{TABLE}<td>y</table>", each) for each in ("body", "table"))],
    ids=["flat", "nested", "itself a table"],
)
def test_a_large_table_gives_its_words_and_is_left_as_it_was(html, selector):
    part = parse(html).select_one(selector)
    before = part.html
    assert plain_text(part).split() == ["x", *WORDS, "y"]
    assert part.html == before
