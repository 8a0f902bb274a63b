"""Media types and character encodings, by the WHATWG Fetch, MIME Sniffing and Encoding standards."""

import codecs
import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote_from_bytes

_HEADER_VALUE = re.compile(r'(?:[^,"]|"(?:[^"\\]|\\.)*+"?)++')
_ESSENCE = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+/[\w!#$%&'*+.^`|~-]+)(?:[;\s]|$)", re.ASCII)
_PARAMETER = re.compile(r'[;\s]\s*+([^\s;=]++)=(?:"((?:[^"\\]|\\.)*+)|([^;\s]*))')
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,200}?encoding\s*=\s*["']([\w.:-]+)["']""")

# Where the Encoding Standard and Python use one name for different things, or different names for one.
_PYTHON_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "iso-8859-8-i": "iso-8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
}
_UTF8_QUERIES = ("utf-8", "utf-16le", "utf-16be", "replacement", "x-user-defined")
_LEFT_TO_THE_URL_PARSER = bytes(range(0x21, 0x7F)).replace(b"#", b"")


def media_type(content_type: str) -> tuple[str, str | None]:
    """The lower-case type ("" if there is none) and the charset label of a Content-Type. Of several, the last wins."""
    return _media_type(content_type[:1024])


@lru_cache(maxsize=256)
def _media_type(content_type: str) -> tuple[str, str | None]:
    essence, charset = "", None
    for value in _HEADER_VALUE.findall(content_type):
        match = _ESSENCE.match(value)
        if not match or match[1] == "*/*":
            continue
        labels = (quoted or bare for name, quoted, bare in _PARAMETER.findall(value) if name.lower() == "charset")
        label = next(filter(None, labels), "").strip("'")
        if label or match[1].lower() != essence:
            charset = label if label and label.isascii() and label.isprintable() else None
        essence = match[1].lower()
    return essence, charset


def xml_encoding(body: bytes) -> str | None:
    """The label in an XML declaration. One that is legible as ASCII cannot be right in claiming UTF-16."""
    match = _XML_ENCODING.match(body)
    if not match:
        return None
    label = match[1].decode()
    return "utf-8" if label.lower().startswith("utf-16") else label


def encode_query(query: str, encoding: str) -> str:
    """A page's links carry their queries in the page's own encoding."""
    name = encoding.lower()
    if name in _UTF8_QUERIES:
        return query
    codec = _PYTHON_CODECS.get(name, name)
    # A letter that the encoding lacks is sent as an escaped character reference.
    query = "".join(letter if letter.encode(codec, "ignore") else f"%26%23{ord(letter)}%3B" for letter in query)
    return quote_from_bytes(query.encode(codec, "ignore"), _LEFT_TO_THE_URL_PARSER)


def form_codec(label: str) -> str | None:
    """For a form's fields; None if the label names no encoding."""
    codec = _codec_for(label) if label.isascii() else None
    return "utf-8" if codec and codec.startswith("utf") else codec


def decode_text(data: bytes, label: str | None = None) -> str:
    """Decode by the byte order mark, else the label, else as UTF-16 or UTF-8 if it looks so, else as windows-1252."""
    codec = unicode_codec(data)
    if codec:
        return data.decode(codec, "replace")
    if label and (codec := _codec_for(label)):
        return data.decode(codec, "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="replace")
        damaged = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
        return text if sound > damaged else data.decode("cp1252", "replace")


def unicode_codec(data: bytes) -> str | None:
    """The codec that a byte order mark, or the zero bytes of unmarked UTF-16, give away."""
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = [byte == 0 for byte in data[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else None


@lru_cache(maxsize=64)
def _codec_for(label: str) -> str | None:
    from turbohtml import parse  # it holds the standard's table of labels

    with suppress(LookupError):
        name = (parse(b"", encoding=label).encoding or "").lower()
        return codecs.lookup(_PYTHON_CODECS.get(name, name)).name
    return None
