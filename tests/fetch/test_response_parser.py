import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.fetch.parser import MAX_HEAD_BYTES, ResponseParser
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.web.messages import parse_head, retry_after

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def parse(data, step=None, limit=1000):
    parser = ResponseParser(limit)
    for start in range(0, len(data), step or len(data) or 1):
        parser.feed(data[start : start + (step or len(data))])
    if not parser.done:
        parser.end(clean=True)
    return parser.status, b"".join(parser.pieces), parser.truncated, parser.reusable


@pytest.mark.parametrize("step", [None, 1, 3])
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (OK + b"Content-Length: 2\r\n\r\nhi", (200, b"hi", None, True)),
        (OK + b"Content-Length : 2\r\nContent-Length: 2\r\n\r\nhi", (200, b"hi", None, True)),
        (OK + b"Content-Length: 2\r\n\r\nhi junk", (200, b"hi", None, False)),
        (OK + b"Content-Length: 5\r\n\r\nhi", (200, b"hi", "disconnect", False)),
        (OK + b"Content-Length: -1\r\n\r\nhi", (200, b"hi", None, False)),
        (OK + b"Content-Length: 2\r\nConnection: Close\r\n\r\nhi", (200, b"hi", None, False)),
        (OK + b"\r\n" + b"x" * 1000, (200, b"x" * 1000, None, False)),
        (OK + b"\r\n" + b"x" * 1001, (200, b"x" * 1000, "length", False)),
        (b"HTTP/1.0 200\nContent-Length: 2\n\nhi", (200, b"hi", None, False)),
        (b"HTTP/1.0 200 OK\nConnection: keep-alive\nContent-Length: 2\n\nhi", (200, b"hi", None, True)),
        (b"\r\n\xef\xbb\xbfhttp/1.1  404  P\xe1gina\r\n\r\nno", (404, b"no", None, False)),
        (b"HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 103 \r\nLink: x\r\n\r\n" + OK + b"\r\nhi", (200, b"hi", None, False)),
        (b"HTTP/1.1 304 Same\r\nContent-Length: 9\r\n\r\n", (304, b"", None, True)),
        (b"HTTP/1.1 101 Switch\r\n\r\n", (101, b"", None, False)),
        (CHUNKED + b"2;a=b\r\nhi\r\n1 \r\n!\r\n0\r\nTrailer: x\r\n\r\n", (200, b"hi!", None, True)),
        (CHUNKED + b"2\nhi\n0\n\n", (200, b"hi", None, True)),
        (CHUNKED + b"2\r\nhi\r\n0\r\n", (200, b"hi", None, False)),
        (CHUNKED + b"2\r\nhi\r\n0\r\n\r\njunk", (200, b"hi", None, False)),
        (CHUNKED + b"2\r\nhi\r\n", (200, b"hi", "disconnect", False)),
        (CHUNKED + b"2\r\nhi\r\nzz\r\n", (200, b"hi", "unspecified", False)),
        (CHUNKED + b"<p>not chunked", (200, b"<p>not chunked", None, False)),
        (OK + b"Content-Length: 1\r\n" + CHUNKED[len(OK) :] + b"2\r\nhi\r\n0\r\n\r\n", (200, b"hi", None, False)),
    ],
)
def test_framing(data, expected, step):
    assert parse(data, step) == expected


@pytest.mark.parametrize(
    ("data", "kind", "words"),
    [
        (b"", FailureKind.DISCONNECT, "without answering"),
        (OK + b"Content-Ty", FailureKind.DISCONNECT, "middle of the headers"),
        (b"SSH-2.0-OpenSSH_9.2\r\n", FailureKind.PROTOCOL, "not HTTP"),
        (b"HTTP/1.1 fine\r\n\r\n", FailureKind.PROTOCOL, "status line"),
        (OK + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nhi", FailureKind.PROTOCOL, "conflicting"),
        (OK + b"A: " + b"a" * MAX_HEAD_BYTES, FailureKind.PROTOCOL, "our limit"),
        (b"HTTP/1.1 100 Go\r\n\r\n" * 20_000, FailureKind.PROTOCOL, "our limit"),
    ],
    ids=range(7),
)
def test_answers_without_a_usable_head(data, kind, words):
    with pytest.raises(FetchError) as caught:
        parse(data, 4096)
    assert caught.value.kind is kind
    assert words in str(caught.value.reason)


def test_chunk_framing_cannot_stand_in_for_an_endless_body():
    assert parse(CHUNKED + (b"1;" + b"x" * 9000 + b"\r\na\r\n") * 100, 4096)[2] == "length"


@given(st.lists(st.binary(min_size=1, max_size=40), max_size=8), st.integers(1, 50))
def test_any_chunks_in_any_portions_give_the_body(chunks, step):
    framed = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in chunks)
    assert parse(CHUNKED + framed + b"0\r\n\r\n", step) == (200, b"".join(chunks), None, True)


PARTS = st.sampled_from([OK, CHUNKED, b"\r\n", b"\n", b"0", b"5", b";", b" ", b"Content-Length:", b"\xb2", b","])


@given(st.lists(PARTS | st.binary(max_size=6), max_size=14).map(b"".join))
def test_no_bytes_make_the_parser_raise_or_depend_on_their_portions(data):
    def outcome(step):
        try:
            return parse(OK + data, step)[:3]
        except FetchError as error:
            return error.kind

    assert outcome(None) == outcome(1)


def test_fields():
    head = OK + b"X Bad: 1\r\nA: 1\r\n\tmore\r\na: 2\r\nnothing\r\nSet-Cookie: a=1\r\nSet-Cookie: b=\xe9\r\n"
    head += b"Location: /1\r\nLocation: /2\r\n\r\n"
    assert parse_head(head) == (200, {"a": "1 more, 2", "set-cookie": "a=1\nb=\xe9", "location": "/1"})


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        (" 1.5", 1.5),
        ("9" * 400, 1e9),
        ("Thu, 01 Jan 1970 00:01:40 GMT", 60),
        ("Thursday, 01-Jan-70 00:01:40 GMT", 60),
        ("Thu Jan  1 00:01:40 1970", 60),
        ("Thu, 01 Jan 1970 00:00:01 GMT", 0),
        *[(bad, None) for bad in (None, "", "-1", "nan", "soon", "Thu, 31 Feb 1970 00:00:00 GMT")],
    ],
)
def test_retry_after(value, seconds):
    assert retry_after(value, 40) == seconds
