import gzip
import io
import random

import fastwarc
import pytest
from warcio import ArchiveIterator

from gossamer.store.warc.records import decode_record, encode_record

FIELDS = {"WARC-Type": "resource", "WARC-Target-URI": "http://site.test/"}


@pytest.mark.parametrize("size", [5000, 65_508, 65_509, 65_510, 200_000])
def test_a_compressed_body_is_stored_as_it_is_and_every_reader_reads_it(size):
    body = gzip.compress(random.Random(1).randbytes(size), 0)[: size + 23]
    member = encode_record(FIELDS, b"head\r\n\r\n", body)
    assert b"head\r\n\r\n" in member
    assert body[1:4000] in member
    assert member.count(body[:3]) == 1  # its own start, and nothing that looks like another
    block = b"head\r\n\r\n" + body
    assert decode_record(member).block == block
    assert gzip.decompress(member).endswith(block + b"\r\n\r\n")
    assert [record.raw_stream.read() for record in ArchiveIterator(io.BytesIO(member * 2))] == [block] * 2
    assert [record.reader.read() for record in fastwarc.ArchiveIterator(io.BytesIO(member * 2))] == [block] * 2


def test_any_other_body_is_compressed():
    assert len(encode_record(FIELDS, b"<p>text" * 10_000)) < 2000
