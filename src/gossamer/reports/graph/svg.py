"""A picture of a graph as SVG. It uses no script and no style sheet, so any page can hold it."""

import math
import textwrap
from collections.abc import Iterator
from unicodedata import east_asian_width

from gossamer.output.escaping import clip, terminal_text, xml_text
from gossamer.reports.graph.picture import Dot, Line, Picture

Box = tuple[float, float, float, float]

_FONT = "system-ui, 'Segoe UI', Helvetica, Arial, sans-serif"
_LABEL_SIZE = 12
_MAX_LABELS = 45
_ROW = 22
_INDENT = 32


def draw(picture: Picture, *, inline: bool = True) -> str:
    """Inline, the picture takes the page's text colour and ground; alone, it brings its own."""
    most_links = max((line.links for line in picture.lines), default=1)
    footer, height = _footer(picture)
    alone = "" if inline else f' width="{picture.width}" height="{height}" color="#232a34"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {picture.width} {height}"{alone} '
            f'font-family="{_FONT}" font-size="{_LABEL_SIZE}" role="group" aria-label="Link graph">',
            f"<desc>{xml_text(picture.caption)}</desc>",
            "" if inline else '<rect width="100%" height="100%" fill="#fff"/>',
            '<g class="graph-view">\n<g fill="none" stroke-linecap="round">',
            *(_line(picture, line, most_links) for line in picture.lines),
            "</g>",
            *(_dot(index, dot) for index, dot in enumerate(picture.dots)),
            '<g class="graph-labels" fill="currentColor" stroke="#fff" stroke-width="3" stroke-linejoin="round" '
            'paint-order="stroke" pointer-events="none">',
            *_labels(picture),
            "</g>\n</g>",
            *footer,
            "</svg>\n",
        ]
    )


def _line(picture: Picture, line: Line, most_links: int) -> str:
    """A shallow arc. One that is linked one way only ends in an arrowhead."""
    source, target = picture.dots[line.source], picture.dots[line.target]
    start, end = complex(source.x, source.y), complex(target.x, target.y)
    bend = (start + end) / 2 + (end - start) * 0.1j
    heading = (end - bend) / (abs(end - bend) or 1)
    tip = end - heading * (target.radius + 1)
    path = f"M{_point(start)}Q{_point(bend)} {_point(tip)}"
    if not line.mutual:
        path += f"M{_point(tip - heading * (6 + 3j))}L{_point(tip)} {_point(tip - heading * (6 - 3j))}"
    width = 0.9 + 2.4 * math.sqrt(line.links / max(most_links, 30))
    opacity = 0.5 if source.colour == target.colour else 0.25
    return f'<path d="{path}" stroke="{source.colour}" stroke-width="{width:.1f}" stroke-opacity="{opacity}"/>'


def _point(place: complex) -> str:
    return f"{place.real:.1f} {place.imag:.1f}"


def _dot(index: int, dot: Dot) -> str:
    pages = f"{dot.pages:,} pages, " if dot.pages > 1 else ""
    tip = xml_text(f"{clip(dot.label, 200)}\n{dot.url}\n{pages}PageRank {dot.pagerank:.3g}")
    link = f' href="{xml_text(dot.url)}" rel="noreferrer"' if dot.url.startswith(("http://", "https://")) else ""
    return (
        f'<a{link} data-dot="{index}"><title>{tip}</title>'
        f'<circle cx="{dot.x}" cy="{dot.y}" r="{dot.radius}" fill="{dot.colour}"/></a>'
    )


def _text_width(text: str) -> float:
    """An estimate: the font is the viewer's."""
    return _LABEL_SIZE * sum(1 if east_asian_width(c) in "WF" else 0.7 if c.isupper() else 0.56 for c in text)


def _labels(picture: Picture) -> Iterator[str]:
    """Label each colour's largest dot, then others by size, where the text covers no label and little else."""
    discs = [(d.x - d.radius, d.y - d.radius, d.x + d.radius, d.y + d.radius) for d in picture.dots]
    taken: list[Box] = []
    leaders = {dot.colour: index for index, dot in reversed(list(enumerate(picture.dots)))}.values()
    for turn, index in enumerate(dict.fromkeys([*sorted(leaders), *range(len(picture.dots))])):
        dot = picture.dots[index]
        text = clip(terminal_text(dot.label), 30)
        fitting = [
            (sum(_overlap(box, disc) for disc in discs), anchor, box)
            for anchor, box in _spots(dot, _text_width(text))
            if box[0] > 0 and box[2] < picture.width and not any(_overlap(box, other) for other in taken)
        ]
        covered, anchor, box = min(fitting, key=lambda spot: spot[0], default=(math.inf, "", discs[index]))
        if covered < (600 if turn < len(leaders) + 6 else 40):
            taken.append(box)
            x = {"start": box[0], "middle": dot.x, "end": box[2]}[anchor]
            weight = ' font-weight="600"' if index in leaders else ""
            yield f'<text x="{x:.1f}" y="{box[3] - 4:.1f}" text-anchor="{anchor}"{weight}>{xml_text(text)}</text>'
        if len(taken) == _MAX_LABELS:
            return


def _spots(dot: Dot, width: float) -> Iterator[tuple[str, Box]]:
    """Below, right, left and above."""
    reach, height = dot.radius + 3, _LABEL_SIZE + 4
    for anchor, left, top in (
        ("middle", dot.x - width / 2, dot.y + dot.radius),
        ("start", dot.x + reach, dot.y - height / 2),
        ("end", dot.x - reach - width, dot.y - height / 2),
        ("middle", dot.x - width / 2, dot.y - dot.radius - height),
    ):
        yield anchor, (left, top, left + width, top + height)


def _overlap(a: Box, b: Box) -> float:
    if a[0] >= b[2] or b[0] >= a[2] or a[1] >= b[3] or b[1] >= a[3]:
        return 0
    return (min(a[2], b[2]) - max(a[0], b[0])) * (min(a[3], b[3]) - max(a[1], b[1]))


def _footer(picture: Picture) -> tuple[list[str], int]:
    """The legend and the caption, and the height at which they end."""
    parts = []
    x, y = float(_INDENT), picture.height + _ROW // 2
    for key in picture.legend:
        text = clip(terminal_text(key.label), 28)
        if x + _text_width(text) > picture.width - 2 * _INDENT:
            x, y = _INDENT, y + _ROW
        parts.append(
            f'<circle cx="{x + 5:.0f}" cy="{y - 4}" r="5" fill="{key.colour}"/>'
            f'<text x="{x + 15:.0f}" y="{y}" fill="currentColor">{xml_text(text)}</text>'
        )
        x += _text_width(text) + 34
    for line in textwrap.wrap(picture.caption, 185):
        y += _ROW
        parts.append(f'<text x="{_INDENT}" y="{y}" fill="currentColor" opacity="0.7">{xml_text(line)}</text>')
    return parts, y + _ROW
