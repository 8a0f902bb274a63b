"""Word's documents."""

import io
import zipfile
from xml.etree import ElementTree

import mammoth

from gossamer.page.documents.markup import Converted, UnreadableDocument, as_html, real_title
from gossamer.reasons import Why

MAX_UNPACKED = 100_000_000  # bytes of XML

_PROPERTIES = "docProps/core.xml"
_LOCKED = "EncryptedPackage".encode("utf-16-le")
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
"""


def convert(data: bytes) -> Converted:
    if not data.startswith(b"PK") and _LOCKED in data:
        raise UnreadableDocument(Why.DOCUMENT_LOCKED())
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(each.file_size for each in package.infolist() if each.filename.endswith(".xml")) > MAX_UNPACKED:
            raise UnreadableDocument(Why.DOCUMENT_TOO_COSTLY(f"it unpacks to over {MAX_UNPACKED // 1_000_000} MB"))
        listed = ElementTree.fromstring(package.read(_PROPERTIES)) if _PROPERTIES in package.namelist() else ()
    said = {each.tag.rpartition("}")[2]: each.text or "" for each in listed}
    # Pictures have no address to link to. A style map in the file could write any markup.
    options = {"style_map": _STYLES, "include_embedded_style_map": False, "convert_image": lambda image: []}
    body = mammoth.convert_to_html(io.BytesIO(data), **options).value
    title, date, author, language = (said.get(name, "") for name in ("title", "created", "creator", "language"))
    return Converted(as_html(body, real_title(title), date, author, language))
