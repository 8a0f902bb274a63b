"""Faults in a page's markup: its syntax, its nesting, its ids and what it says about its encoding."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document, parse

from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind
from gossamer.reports.audit.nesting import Problem, nesting_problems
from gossamer.reports.audit.standing import viewed_page
from gossamer.web.parsing import without_own_dtd
from gossamer.web.urls import host_of

MAX_PROBLEMS = 100  # for one page

_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([^\s"';]+)""", re.IGNORECASE)
_MARKS = {codecs.BOM_UTF8: "UTF-8", codecs.BOM_UTF16_LE: "UTF-16LE", codecs.BOM_UTF16_BE: "UTF-16BE"}
_LINE_BREAK = re.compile(r"\r\n?|\n")
_LAST_NAME = re.compile(r"""([^\s"'<>/=]+)\s*$""")
_SELF_CLOSED = "non-void-html-element-start-tag-with-trailing-solidus"
_FINE_IN_XML = {_SELF_CLOSED, "unexpected-question-mark-instead-of-tag-name", "cdata-in-html-content"}
_EXPLAINED = {
    "disallowed-processing-instruction-target": "an XML declaration in a page that is served as HTML",
    _SELF_CLOSED: '"/>" does not close this element in HTML',
    "missing-semicolon-after-character-reference": 'a character reference lacks its ";"',
    "unknown-named-character-reference": 'an unknown character reference; write "&" as "&amp;"',
    "invalid-first-character-of-tag-name": '"<" starts no tag; write it as "&lt;"',
}


def markup_problems(page: Page) -> list[Problem]:
    """The page's first problems, in source order."""
    document, html, body, content_type = page.document, page.html, page.body, page.content_type
    xml = "xml" in content_type.partition(";")[0]
    if xml and (plain := without_own_dtd(body)) != body:
        html = Page(page.url, plain, content_type).html
    problems = nesting_problems(html, MAX_PROBLEMS, xml=xml)
    for found in (_syntax(document, html, xml), _duplicate_ids(document), _encoding(document, body, content_type)):
        problems.extend(islice(found, MAX_PROBLEMS + 1))
    problems.sort(key=lambda problem: (problem.line, problem.column))
    if len(problems) > MAX_PROBLEMS:
        message = f"more than {MAX_PROBLEMS} problems; the rest of the page's are not listed"
        problems[MAX_PROBLEMS:] = [problems[MAX_PROBLEMS]._replace(code="too-many-problems", message=message)]
    return problems


def _syntax(document: Document, html: str, xml: bool) -> Iterator[Problem]:
    lines: list[str] = []
    for error in document.errors:
        if xml and (error.code in _FINE_IN_XML or "processing-instruction" in error.code):
            continue
        message = _EXPLAINED.get(error.code) or error.code.replace("-", " ")
        if error.code == "duplicate-attribute":
            lines = lines or _LINE_BREAK.split(html)
            before = "".join(lines[error.line - 1 : error.line])[max(error.col - 60, 0) : error.col]
            if name := _LAST_NAME.search(before):
                message = f'the attribute "{name[1].lower()}" is given twice'
        yield Problem(error.code, error.line, error.col + 1, message)


def _duplicate_ids(document: Document) -> Iterator[Problem]:
    elements = document.select("[id]")
    names = [element.attr("id") for element in elements]
    if len(set(names)) == len(names):
        return
    first: dict[str | None, tuple[int, int]] = {}
    for name, element in zip(names, elements, strict=True):
        # The parser repairs misnesting by cloning elements: a clone has no place of its own in the source.
        if name and (place := element.position) and first.setdefault(name, place) != place:
            yield Problem("duplicate-id", place[0], place[1] + 1, f'the id "{name[:100]}" is used more than once')


def _encoding(document: Document, body: bytes, content_type: str) -> Iterator[Problem]:
    claims: list[tuple[str, str, tuple[int, int]]] = []  # who, the label, where; strongest first
    claims += [("the byte order mark", name, (1, 0)) for mark, name in _MARKS.items() if body.startswith(mark)]
    if header := _CHARSET.search(content_type):
        claims.append(("the Content-Type header", header[1], (1, 0)))
    for meta in document.select("meta[charset], meta[http-equiv=content-type i]"):
        in_content = _CHARSET.search(meta.attr("content") or "")
        if label := meta.attr("charset") or (in_content and in_content[1]):
            claims.append(("a <meta>", label.strip(), meta.position or (1, 0)))
    winner = None
    for who, label, (line, column) in claims:
        name = _encoding_named(label[:40])
        if name is None:
            yield Problem("unknown-encoding", line, column + 1, f'{who} names the unknown encoding "{label[:40]}"')
        elif winner is None:
            winner = (who, label, name)
        elif name != winner[2] and not (label.lower() == "utf-16" and winner[2].startswith("utf-16")):
            yield Problem("encoding-conflict", line, column + 1, f"{who} says {label} but {winner[0]} says {winner[1]}")
    if winner and winner[2] == "utf-8" and not body.isascii():
        try:
            body.decode()
        except UnicodeDecodeError as error:
            before = body[: error.start]
            column = len(before.rpartition(b"\n")[2].decode())
            yield Problem("invalid-bytes", before.count(b"\n") + 1, column + 1, "the page says UTF-8 but is not")


def _encoding_named(label: str) -> str | None:
    """The Encoding Standard's name for a label, so that latin1 and windows-1252 do not conflict."""
    try:
        return (parse(b"", encoding=label).encoding or label).lower()
    except (LookupError, ValueError):
        return None


def find(run: CheckRun) -> Iterator[Finding]:
    for _, url, problems in run.analyser.results(VALIDITY):
        if not problems or viewed_page(run.analyser, url):
            continue
        entry = run.analyser.reader.find(url)
        if entry and entry.capture and entry.capture.truncated:  # what the cut left open is not the page's fault
            problems = [p for p in problems if "the end of the page" not in p.message and not p.code.startswith("eof-")]
        for code, line, column, message in problems:
            detail = code if message == code.replace("-", " ") else f"{code}: {message}"
            yield Finding("invalid_html", url, detail, f"{host_of(url)}: {message}", line=line, column=column)


VALIDITY = Analysis("validity", markup_problems, "2", result=list[Problem])
KIND = Kind("invalid_html", "Faults in the markup", 15, "Invalid HTML", told_by_detail=True)
CHECKS = [Check("invalid_html", KIND, "notice", "Correct the markup at that line.", find, (VALIDITY, FACTS))]
