"""The inside of one block as Markdown: links, images, emphasis, code and formulas."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import quote

from gossamer.page.blocks import CELL_END, LINE_BREAK, LINK_SCHEMES, Block, Kind, Span, tidy

_SPECIAL = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?=[^\s$][^$]*(?<!\s)\$(?!\d)|\$)")
_SPECIAL_IN_URL = re.compile(r"[()]|&(?=#?\w+;)")
# TeX ignores these spaces, but a reader that knows no formulas would see HTML or a link without them.
_SPECIAL_IN_TEX = re.compile(r"<(?=[^\s=\d])|\](?=[(:])|!(?=\[)")
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_Style = tuple[str, str]  # a span's tag and target


@dataclass(slots=True)
class _Run:
    text: str
    styles: list[_Style]  # links and emphasis
    form: str = ""  # "code", "written" if it is Markdown already, or "" for text


@dataclass(slots=True)
class _Delimiter:
    text: str
    style: _Style
    runs: list[_Run]
    opens: bool


def inline_markdown(block: Block, links: bool) -> list[str]:
    """One string for each cell of a row, else just one."""
    return [_write(runs) for runs in _cells(block, links)]


def backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _cells(block: Block, links: bool) -> Iterator[list[_Run]]:
    """White space is shaped as in the block's text, and has only the styles that both its neighbours have."""
    runs: list[_Run] = []
    gap = ""
    for part in _styled_parts(block, links):
        if part.text == CELL_END:
            yield runs
            runs, gap = [], ""
        elif part.text == LINE_BREAK:
            gap = "\n" if block.kind is Kind.PARAGRAPH else " "
        else:
            gap = gap or " " * part.text[:1].isspace()
            if text := tidy(part.text):
                if gap and runs:
                    shared = [style for style in part.styles if style in runs[-1].styles]
                    runs.append(_Run(gap, shared, "code" * (gap == " " and part.form == runs[-1].form == "code")))
                runs.append(_Run(text, part.styles, part.form))
                gap = " " * part.text[-1].isspace()
    if runs or block.kind is not Kind.ROW:
        yield runs


def parts_of(block: Block) -> Sequence[str]:
    """A block without markup keeps none, so they are made from its text."""
    if block.parts:
        return block.parts
    marked = block.text.replace("\n", LINE_BREAK).replace("\t", CELL_END if block.kind is Kind.ROW else " ")
    return re.split(f"({LINE_BREAK}|{CELL_END})", marked + CELL_END * (block.kind is Kind.ROW))


def _styled_parts(block: Block, links: bool) -> list[_Run]:
    runs = [_Run(part, []) for part in parts_of(block)]
    for span in block.spans:
        is_usable = links and span.target.startswith(LINK_SCHEMES)
        for run in runs[span.start : span.end]:
            if span.tag == "img":
                run.text, run.form = _image(span) if is_usable else "", "written"
            elif span.tag == "math":
                run.text, run.form = _SPECIAL_IN_TEX.sub(r"\g<0> ", tidy(run.text)).replace("`", "‘"), "written"
            elif span.tag == "code":
                run.form = run.form or "code"
            elif (is_usable or span.tag != "a") and all(tag != span.tag for tag, _ in run.styles):
                run.styles.insert(0, (span.tag, span.target))
    return runs


def _image(span: Span) -> str:
    return f"![{_escaped(tidy(span.alt))}]({_destination(span.target)})"


def _destination(url: str) -> str:
    return _SPECIAL_IN_URL.sub(r"\\\g<0>", quote(url, safe="%/:?#[]@!$&'()*+,;=^{}", errors="replace"))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _write(runs: list[_Run]) -> str:
    """Markdown cannot put emphasis everywhere, as in **Note:**text. There it is left out."""
    while True:
        tokens = list(_tokens(runs, ()))
        if not (misread := list(_misread(tokens))):
            break
        for delimiter in misread:
            for run in delimiter.runs:
                run.styles = [style for style in run.styles if style != delimiter.style]
    texts = [token if isinstance(token, str) else token.text for token in tokens]
    for number, text in enumerate(texts[1:]):
        if text == "[" and texts[number].endswith("!"):
            texts[number] = texts[number][:-1] + r"\!"
    return "".join(texts)


def _tokens(runs: list[_Run], opened: tuple[_Style, ...]) -> Iterator[str | _Delimiter]:
    """Of the styles that begin together, the one that lasts longest goes outside."""
    start = 0
    while start < len(runs):
        ends = {style: _end_of(style, runs, start) for style in runs[start].styles if style not in opened}
        if not ends or runs[start].text.isspace():
            end = start + 1
            while end < len(runs) and (len(runs[end].styles) == len(opened) or runs[end].text.isspace()):
                end += 1
            yield from _plain(runs[start:end], in_link=any(tag == "a" for tag, _ in opened))
        else:
            style = max(ends, key=ends.__getitem__)
            inside, (tag, target) = runs[start : (end := ends[style])], style
            yield "[" if tag == "a" else _Delimiter(_DELIMITERS[tag], style, inside, opens=True)
            yield from _tokens(inside, (*opened, style))
            yield f"]({_destination(target)})" if tag == "a" else _Delimiter(_DELIMITERS[tag], style, inside, False)
        start = end


def _end_of(style: _Style, runs: list[_Run], start: int) -> int:
    return next((end for end in range(start, len(runs)) if style not in runs[end].styles), len(runs))


def _plain(runs: list[_Run], in_link: bool) -> Iterator[str]:
    for form, group in groupby(runs, key=lambda run: run.form):
        text = "".join(run.text for run in group)
        if form == "code" and not (in_link and "]:" in text):  # which could read as the definition of a link
            ticks, pad = backticks(text, 1), " " * ("`" in text)
            yield f"{ticks}{pad}{text}{pad}{ticks}"
        else:
            yield text if form == "written" else _escaped(text)


def _misread(tokens: list[str | _Delimiter]) -> Iterator[_Delimiter]:
    """By CommonMark's rules on what may stand on each side of a run of delimiters."""
    groups = [list(group) for _, group in groupby(tokens, key=lambda t: isinstance(t, _Delimiter) and t.text[0])]
    texts = [" ", *("".join(t if isinstance(t, str) else t.text for t in group) for group in groups), " "]
    depth = 0
    for number, group in enumerate(groups):
        delimiters = [token for token in group if isinstance(token, _Delimiter)]
        before, after = texts[number][-1], texts[number + 2][0]
        can_open, can_close = _flanks(before, after), _flanks(after, before)
        for delimiter in delimiters:
            if not (can_open and not (can_close and depth) if delimiter.opens else can_close):
                yield delimiter
        depth += sum(1 if delimiter.opens else -1 for delimiter in delimiters)


def _flanks(outside: str, inside: str) -> bool:
    return not inside.isspace() and (not _is_punctuation(inside) or outside.isspace() or _is_punctuation(outside))


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"
