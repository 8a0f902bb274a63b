"""What the links to a URL have said about it. It travels between shards and is stored with the URL."""

import msgspec
from msgspec import Struct


class Evidence(Struct, array_like=True, gc=False):
    """Fields are stored by position: add new ones at the end, with a default."""

    stamp: int = 0  # of the preferences that the numbers were worked out for
    text: str = ""  # the most telling link's anchor and context, kept so that a new spec can judge them at once
    from_afar: bool = False  # that link is on another host, which another shard may own
    language: str | None = None  # of the most wanted linking page
    hreflang: str | None = None
    application: tuple[str, str | None] | None = None  # of a linking page on the same host
    promise: float = 0  # when the link was met; 0 if it was not ranked
    slot: int = 0  # in the atlas that ranked it, if `key` is still that slot's
    key: int = 0
    near: float = 0  # this and the rest only explain the promise
    label: float = 0
    source: float = 0


encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Evidence).decode


def decode(stored: bytes | None) -> Evidence:
    try:
        return _decode(stored) if stored else Evidence()
    except msgspec.ValidationError:  # as folders of format 1 have it, with numbers that nothing reads any more
        old = msgspec.msgpack.decode(stored or b"")
        return msgspec.convert([0, old[1], False, *old[15:18]], Evidence)
