"""Small PDF and DOCX files, written by hand."""

import io
import textwrap
import zipfile

from gossamer.testing import Response

PDF, DOCX = "application/pdf", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"
_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "fixed": "Courier"}
_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def served(body, content_type=PDF, **headers):
    return Response(200, {"Content-Type": content_type, **headers}, body)


def line(text, y, x=72, size=10, font="plain"):
    """What draws a line of text. `y` counts from the top of the page."""
    return f"BT /{font} {size} Tf {x} {792 - y} Td <{text.encode('cp1252').hex()}> Tj ET\n"


def wrapped(text, y, x=72, width=80):
    return "".join(line(each, y + 12 * n, x) for n, each in enumerate(textwrap.wrap(text, width)))


def pdf(*pages, links=(), locked=False, glyphs=None, **info):
    """Each page is what draws it. The links lie on the first, at its top. `glyphs` says what some letters mean."""
    pairs = "".join(f"<{ord(drawn):02x}><{ord(meant):04x}>" for drawn, meant in (glyphs or {}).items())
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{6 + 2 * n} 0 R' for n in range(len(pages)))}]>>",
        f"<<{''.join(f'/{name}({value})' for name, value in info.items())}>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>",
        _stream(f"begincmap {len(glyphs or ())} beginbfchar {pairs} endbfchar endcmap"),
    ]
    encoding = "/Encoding/WinAnsiEncoding" + "/ToUnicode 5 0 R" * bool(glyphs)
    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}{encoding}>>" for key, name in _FONTS.items())
    notes = "".join(f"<</Subtype/Link/Rect[60 715 560 732]/A<</S/URI/URI({url})>>>>" for url in links)
    for drawing in pages:
        parts = f"/Contents {len(objects) + 2} 0 R/Resources<</Font<<{fonts}>>>>/Annots[{notes}]"
        objects += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{parts}>>", _stream(drawing)]
        notes = ""
    text, places = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        places += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    size, lock = len(objects) + 1, "/Encrypt 4 0 R/ID[<01><01>]" * locked
    trailer = f"trailer\n<</Size {size}/Root 1 0 R/Info 3 0 R{lock}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{places}{trailer}".encode("latin-1")


def _stream(text):
    return f"<</Length {len(text)}>>\nstream\n{text}\nendstream"


def docx(heading, text, link="http://example.org/", title="", created="2021-03-04T10:00:00Z"):
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>{heading}</w:t></w:r></w:p>'
        f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"
        '<w:p><w:hyperlink r:id="a"><w:r><w:t>more</w:t></w:r></w:hyperlink></w:p>'
    )
    parts = {
        "word/document.xml": f'<w:document {_WORD} xmlns:r="{_OFFICE}"><w:body>{body}</w:body></w:document>',
        "word/_rels/document.xml.rels": (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="a" Type="{_OFFICE}/hyperlink" Target="{link}"/></Relationships>'
        ),
        "docProps/core.xml": f"<core><title>{title}</title><creator>Ann</creator><created>{created}</created></core>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, xml in parts.items():
            package.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    return file.getvalue()
