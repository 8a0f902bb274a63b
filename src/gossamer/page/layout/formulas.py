"""Formulas as TeX: the page's own where it has any, else made from its MathML."""

import re

from turbohtml import Element, Text

from gossamer.page.blocks import tidy

# Each holds one formula, often in several forms at once.
FORMULAS = ("math", "mjx-container", "img.latex", "script[type^='math/tex']")
FORMULA_CLASSES = frozenset({"katex-display", "katex", "mwe-math-element", "math", "arithmatex"})

_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|(\\begin\{.*\})")
_WRAPPED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_DISPLAYED = "div, .katex-display, [display=block], [display=true], [type*='mode=display']"
_FORMS = {
    "mfrac": r"\frac{%s}{%s}",
    "mroot": "{%s}^{1/{%s}}",
    "msup": "%s^{%s}",
    "msub": "%s_{%s}",
    "msubsup": "%s_{%s}^{%s}",
    "mover": "%s^{%s}",
    "munder": "%s_{%s}",
    "munderover": "%s_{%s}^{%s}",
}
_AROUND = {"msqrt": (r"\sqrt{", "", "}"), "mfenced": ("(", ",", ")"), "mtr": ("", " & ", "")}
_AROUND["mtable"] = (r"\begin{matrix}", r" \\ ", r"\end{matrix}")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_MAX_DEPTH = 40


def formula_in(element: Element) -> str | None:
    """Between dollar signs, doubled if it is displayed. None if the element proves to be no formula."""
    tex = tidy(_source(element))
    if wrapped := _WRAPPED.fullmatch(tex):
        tex = wrapped[1].strip()
    sign = "$$" if element.matches(_DISPLAYED) or element.select_one("math[display=block]") else "$"
    return f"{sign}{tex}{sign}" if tex else None


def _source(element: Element) -> str:
    if element.tag == "script":
        return element.text
    if element.tag == "img":
        return element.attr("alt") or ""
    if element.select_one("p, h1, h2, h3, li") is not None:  # a page about mathematics
        return (
            "".join(image.attr("alt") or "" for image in element.select("p > img")) if not element.text.strip() else ""
        )
    if (math := next(element.iter_elements("math", include_self=True), None)) is not None:
        annotation = math.select_one("annotation[encoding*=tex i]")
        return annotation.text if annotation else math.attr("alttext") or _from_mathml(math, 0)
    delimited = _DELIMITED.fullmatch(tidy("".join(node.data for node in element if isinstance(node, Text))))
    return delimited[delimited.lastindex or 0] if delimited else ""


def _from_mathml(element: Element, depth: int) -> str:
    tag = element.tag
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    children = [child for child in element if isinstance(child, Element)]
    if not children or depth > _MAX_DEPTH:
        return element.text.strip().translate(_INVISIBLE_OPERATORS)
    inner = [_from_mathml(child, depth + 1) for child in children]
    if (form := _FORMS.get(tag)) and form.count("%s") == len(inner):
        return form % tuple(inner)
    opening, between, closing = _AROUND.get(tag, ("", " ", ""))
    return opening + (between or " ").join(filter(None, inner)) + closing
