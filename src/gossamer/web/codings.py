"""Undo content codings, never producing much more than a given number of bytes."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

ACCEPT_ENCODING = "gzip"  # the only one that replay tools agree on; the others are read if a server sends them unasked
MAX_CODINGS = 4
MAX_MEMBERS = 10_000

_STEP = 64 * 1024
_INVALID = "is invalid"
_ZSTD_FRAMES = (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % skippable for skippable in range(0x50, 0x60)))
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


class _Source:
    """Hands out compressed bytes in portions, or singly for one portion's length from `careful_from`."""

    def __init__(self, data: bytes, careful_from: int | None = None) -> None:
        self.data = data
        self.careful_from = careful_from
        self.position = self.portion_start = 0

    def take(self) -> bytes:
        self.portion_start = self.position
        careful = self.careful_from is not None and 0 <= self.position - self.careful_from < _STEP
        portion = self.data[self.position : self.position + (1 if careful else _STEP)]
        self.position += len(portion)
        return portion


def is_coded(content_encoding: str) -> bool:
    """Whether it names a coding that we can undo."""
    return any(name.strip() in _DECODERS for name in content_encoding.lower().split(","))


def decode_body(payload: bytes, content_encoding: str, limit: int) -> Decoded:
    """Never raises, and never returns bytes that are still compressed. Meaningless codings are ignored."""
    if content_encoding == "gzip" and (whole := _sound_gzip(payload, limit)) is not None:
        return Decoded(whole)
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
        layer = _undo(name, _Source(body), limit)
        body, cut, problem = layer.body, cut or layer.cut, problem or layer.problem
    return Decoded(body, cut, problem, problem is not None and not body)


def _sound_gzip(payload: bytes, limit: int) -> bytes | None:
    """The usual case in one step, into a buffer of the size that the stream's end declares."""
    from isal import igzip_lib as isal

    if (size := int.from_bytes(payload[-4:], "little")) > limit:
        return None
    stream = isal.IgzipDecompressor(isal.DECOMP_GZIP)
    try:
        body = stream.decompress(payload, size + 1)
    except isal.IsalError:  # type: ignore[misc]  # its stub calls it an instance
        return None
    return body if stream.eof and not stream.unused_data and len(body) == size else None


class Inflater:
    """Gives a gzipped body in pieces of about `size` bytes. Afterwards `cut` and `problem` are as in `Decoded`."""

    def __init__(self, data: bytes, limit: int, size: int) -> None:
        self._data, self._limit, self._size = data, limit, size
        self.cut = False
        self.problem: str | None = None

    def __iter__(self) -> Iterator[bytes]:
        held, given = bytearray(), 0
        try:
            for piece in _gzip(_Source(self._data)):
                held += piece
                if given + len(held) > self._limit:
                    self.cut = True
                    break
                if len(held) >= self._size:
                    yield bytes(held)
                    given += len(held)
                    held.clear()
        except _Damage:
            salvaged = decode_body(self._data, "gzip", self._limit)
            held, self.cut, self.problem = bytearray(salvaged.body[given:]), salvaged.cut, salvaged.problem
        yield bytes(held[: self._limit - given])


def _undo(coding: str, source: _Source, limit: int) -> Decoded:
    pieces, size = [], 0
    try:
        for piece in _DECODERS[coding](source):
            pieces.append(piece)
            size += len(piece)
            if size > limit:
                return Decoded(b"".join(pieces)[:limit], cut=True)
    except _Damage as damage:
        if damage.args == (_INVALID,) and source.careful_from is None:
            # A decoder that raises drops its output for the whole portion, so go through that one byte by byte.
            return _undo(coding, _Source(source.data, careful_from=source.portion_start), limit)
        return Decoded(b"".join(pieces), problem=f"cannot decode the body: its {coding} stream {damage}")
    return Decoded(b"".join(pieces))


def _members(source: _Source, start: Callable[[], Any], error: Any, magic: tuple[bytes, ...]) -> Iterator[bytes]:
    """Decode streams that follow one another; bytes after the last are ignored, as in browsers."""
    for _ in range(MAX_MEMBERS):
        stream = start()
        while not stream.eof:
            more = source.take() if stream.needs_input else b""
            try:
                piece = stream.decompress(more, _STEP)
            except error:
                raise _Damage(_INVALID) from None
            if not (piece or more or stream.eof) and source.position == len(source.data):
                raise _Damage("ends early")
            yield piece
        source.position -= len(stream.unused_data)
        if not source.data.startswith(magic, source.position):
            return
    raise _Damage(f"has more than {MAX_MEMBERS:,} members")


def _gzip(source: _Source) -> Iterator[bytes]:
    from isal import igzip_lib as isal

    return _members(source, lambda: isal.IgzipDecompressor(isal.DECOMP_GZIP), isal.IsalError, (b"\x1f\x8b",))


def _deflate(source: _Source) -> Iterator[bytes]:
    from isal import igzip_lib as isal

    header = int.from_bytes(source.data[:2])
    form = isal.DECOMP_ZLIB if header & 0x8F00 == 0x0800 and header % 31 == 0 else isal.DECOMP_DEFLATE
    return _members(source, lambda: isal.IgzipDecompressor(form), isal.IsalError, ())


def _zstd(source: _Source) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    return _members(source, zstd.ZstdDecompressor, zstd.ZstdError, _ZSTD_FRAMES)


def _brotli(source: _Source) -> Iterator[bytes]:
    import brotli  # type: ignore[import-untyped,unused-ignore]

    stream, piece = brotli.Decompressor(), b""
    while not stream.is_finished():
        drained = not piece and stream.can_accept_more_data()
        more = source.take() if drained else b""
        if drained and not more:
            raise _Damage("ends early")
        try:
            piece = stream.process(more, output_buffer_limit=_STEP)
        except brotli.error:
            raise _Damage(_INVALID) from None
        yield piece


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
