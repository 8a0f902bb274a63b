import gzip
import random
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gossamer.web.codings import MAX_MEMBERS, Decoded, decode_body

try:
    from compression import zstd
except ImportError:
    from backports import zstd

TEXT = random.Random(0).randbytes(200_000).hex().encode()
ENCODERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=2),
    "zstd": zstd.compress,
}
each_coding = pytest.mark.parametrize("coding", ENCODERS)


@each_coding
@pytest.mark.parametrize("text", [b"", b"short", TEXT, b"a" * 65536 * 3], ids=len)
def test_round_trip_up_to_the_limit(coding, text):
    assert decode_body(ENCODERS[coding](text), coding.upper(), len(text)) == Decoded(text)


@each_coding
def test_bytes_after_the_stream_are_ignored(coding):
    assert decode_body(ENCODERS[coding](TEXT) + b"\n<!-- 3ms -->", coding, 10**6) == Decoded(TEXT)


@each_coding
def test_a_bomb_is_cut(coding):
    assert decode_body(ENCODERS[coding](bytes(20_000_000)), coding, 1000) == Decoded(bytes(1000), cut=True)


@each_coding
def test_a_cut_stream_gives_its_beginning(coding):
    decoded = decode_body(ENCODERS[coding](TEXT)[:-20], coding, 10**6)
    assert "ends early" in decoded.problem
    assert len(decoded.body) > len(TEXT) / 2
    assert TEXT.startswith(decoded.body)


@each_coding
def test_a_false_coding_fails(coding):
    decoded = decode_body(b"<!doctype html><title>t</title><p>marker", coding, 1000)
    assert (decoded.body, decoded.failed) == (b"", True)


def test_a_wrong_checksum_keeps_the_text_and_says_so():
    decoded = decode_body(gzip.compress(b"page")[:-8] + bytes(8), "gzip", 100)
    assert (decoded.body, decoded.failed) == (b"page", False)
    assert "is invalid" in decoded.problem


def test_stacked_codings():
    assert decode_body(brotli.compress(gzip.compress(b"x")), "gzip, identity, br", 100) == Decoded(b"x")
    assert decode_body(b"x", "gzip," * 5, 100).failed
    assert decode_body(b"x", "compress", 100).failed


def test_members_are_counted():
    assert "members" in decode_body(gzip.compress(b"") * (MAX_MEMBERS + 1), "gzip", 100).problem


@given(st.sampled_from(list(ENCODERS)), st.integers(0, 40), st.binary(max_size=40))
def test_no_bytes_make_a_decoder_raise(coding, keep, noise):
    assert len(decode_body(ENCODERS[coding](TEXT[:60])[:keep] + noise, coding, 50).body) <= 50
