"""Undo content codings, never producing much more than a given number of bytes."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
MAX_CODINGS = 4
MAX_MEMBERS = 10_000

_STEP = 64 * 1024  # small enough that a damaged stream keeps most of what came before the damage
_UNSUPPORTED = frozenset({"compress", "x-compress", "dcb", "dcz", "sdch", "bzip2", "xz", "lzma"})


class Decoded(NamedTuple):
    body: bytes
    cut: bool = False
    """The body would be longer than the limit."""
    problem: str | None = None
    """The stream is damaged or incomplete; `body` is what could be read."""
    failed: bool = False
    """Nothing could be read."""


class _Damage(Exception):
    """How a stream is broken, as the end of a sentence."""


def decode_body(payload: bytes, content_encoding: str, limit: int) -> Decoded:
    """Never raises, and never returns bytes that are still compressed. Meaningless codings are ignored."""
    codings = [name.strip() for name in content_encoding.lower().split(",")] if content_encoding and payload else []
    if unsupported := _UNSUPPORTED.intersection(codings):
        return Decoded(b"", False, f"the content coding {min(unsupported)} is not supported", True)
    codings = [name for name in codings if name in _DECODERS]
    if len(codings) > MAX_CODINGS:
        return Decoded(b"", False, f"the body has more than {MAX_CODINGS} content codings", True)
    if not codings:
        return Decoded(payload[:limit], len(payload) > limit)
    body, cut, problem = payload, False, None
    for name in reversed(codings):
        layer = _undo(name, body, limit)
        body, cut, problem = layer.body, cut or layer.cut, problem or layer.problem
    return Decoded(body, cut, problem, problem is not None and not body)


def _undo(coding: str, data: bytes, limit: int) -> Decoded:
    pieces, size = [], 0
    try:
        for piece in _DECODERS[coding](data):
            pieces.append(piece)
            size += len(piece)
            if size > limit:
                return Decoded(b"".join(pieces)[:limit], cut=True)
    except _Damage as damage:
        return Decoded(b"".join(pieces), problem=f"cannot decode the body: its {coding} stream {damage}")
    return Decoded(b"".join(pieces))


def _members(
    data: bytes, start: Callable[[], Any], error: type[Exception], is_member: Callable[[bytes], bool]
) -> Iterator[bytes]:
    """Decode streams that follow one another; bytes after the last are ignored, as in browsers."""
    position = 0
    for _ in range(MAX_MEMBERS):
        stream = start()
        while not stream.eof:
            more = data[position : position + _STEP] if stream.needs_input else b""
            position += len(more)
            try:
                piece = stream.decompress(more, _STEP)
            except error:
                raise _Damage("is invalid") from None
            if not (piece or more or stream.eof) and position == len(data):
                raise _Damage("ends early")
            yield piece
        position -= len(stream.unused_data)
        if not is_member(data[position : position + 4]):
            return
    raise _Damage(f"has more than {MAX_MEMBERS:,} members")


def _gzip(data: bytes) -> Iterator[bytes]:
    from isal import igzip_lib as isal

    return _members(
        data, lambda: isal.IgzipDecompressor(isal.DECOMP_GZIP), isal.IsalError, lambda rest: rest[:2] == b"\x1f\x8b"
    )


def _deflate(data: bytes) -> Iterator[bytes]:
    from isal import igzip_lib as isal

    wrapped = data[:1] != b"" and data[0] & 0x8F == 8 and int.from_bytes(data[:2]) % 31 == 0
    form = isal.DECOMP_ZLIB if wrapped else isal.DECOMP_DEFLATE
    return _members(data, lambda: isal.IgzipDecompressor(form), isal.IsalError, lambda rest: False)


def _zstd(data: bytes) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    def is_frame(rest: bytes) -> bool:
        return rest == b"\x28\xb5\x2f\xfd" or rest[1:] == b"\x2a\x4d\x18"  # data, or a skippable frame

    return _members(data, zstd.ZstdDecompressor, zstd.ZstdError, is_frame)


def _brotli(data: bytes) -> Iterator[bytes]:
    import brotli

    stream = brotli.Decompressor()
    while not stream.is_finished():
        try:
            piece = stream.process(data, output_buffer_limit=_STEP)
        except brotli.error:
            raise _Damage("is invalid") from None
        if not piece and not stream.is_finished():
            raise _Damage("ends early")
        data = b""
        yield piece


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
