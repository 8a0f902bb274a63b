import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.spec.lists import read_domains, read_seeds
from gossamer.web.urls import normalise

A, B = SEEDS = ["https://example.org/", "https://example.com/a,b;c?d=1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(encoding, newline):
    assert read_seeds(f"# café{newline}{A}{newline * 2}{B}".encode(encoding)) == (SEEDS, [])


@pytest.mark.parametrize(
    "text",
    [
        f"URL\n{A}\n{B}\n{A}\n",
        f' EXAMPLE.org \xa0\n"{B}" \n',
        f"- {A}  # the first\n2. <{B}>\n",
        f"“{A}”,\n'{B}',\n",
        f"{A} {B}",
        f'Sites to crawl, v1.2\n\nname,Start URL,notes\nNode.js,{A},"two\nlines"\nb,"{B}",see https://no.example\n',
        f'sep=;\nname;url\n"Tea;{A}\nb;"{B}"\n;\n',
        f"1\texample.org\t1.5\n2\t{B}\t2.5\n",
        f"Nom|Adresse\na|{A}\nb|{B}\n",
        f'domain,url\nno.example,{A}\nno.example,"{B}"\n',
        f'{A},1\n"{B}",2\n',
        json.dumps(SEEDS, indent=1),
        f"# exported\n```json\n{json.dumps(SEEDS)}\n```",
        json.dumps({"tags": ["x"], "seeds": SEEDS}),
        json.dumps([{"name": "no.example", "url": url} for url in SEEDS]),
        "\n".join(json.dumps({"title": "t", "url": url}) for url in SEEDS),
        f"['{A}',\n '{B}',\n]",
    ],
)
def test_every_form_gives_the_same_seeds(text):
    assert read_seeds(text.encode()) == (SEEDS, [])


def test_commas_inside_urls_do_not_make_a_table():
    urls = ["https://example.org/map/1,2", "https://example.org/map/3,4"]
    entries, [doubt] = read_seeds("\n".join(urls).encode())
    assert entries == urls and "if this is a table" in doubt
    assert read_seeds("\n".join([*urls, A]).encode()) == ([*urls, A], [])
    assert read_seeds(f"{B}\n".encode()) == ([B], [])


def test_unusable_lines_are_named_and_the_rest_read():
    entries, problems = read_seeds(f"My sites\n{A}\n\nhttp://[bad]/\nftp://example.org\n{B}".encode())
    assert entries == SEEDS
    assert [problem.split(":")[0] for problem in problems] == ["line 1", "line 4", "line 5"]
    assert read_seeds(f"name,url\na,\nb,{A}".encode()) == ([A], ["line 2: no URL in this row"])
    assert "item 1" in read_seeds(json.dumps([None, A]).encode()).problems[0]
    assert "workbook" in read_seeds(b"PK\x03\x04...").problems[0]


def test_whitelists():
    text = "Domain\n*.Example.org\nhttp://example.com:8080/x\nbücher.example\n[::1]:81\n"
    expected = ["example.org", "example.com:8080", "xn--bcher-kva.example", "[::1]:81"]
    assert read_domains(text.encode()) == (expected, [])
    assert read_domains(b"[::1]:81\nexample.org").entries == ["[::1]:81", "example.org"]


pieces = [*"\n\r,;\t|\"'[]{}:# \0", "url", "sep=", A, "a.org", "1"]


@given(st.binary() | st.lists(st.sampled_from(pieces)).map(lambda parts: "".join(parts).encode()))
def test_any_bytes_are_a_list(data):
    assert all(normalise(url) == url for url in read_seeds(data).entries)
    assert all(read_domains(data).entries)
