"""JSON-LD that a search engine cannot parse."""

import json
import re
from typing import NoReturn

from turbohtml import Element

from gossamer.page.analysis import Analysis
from gossamer.page.facts import FACTS
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, Kind
from gossamer.reports.audit.flaws import MAX_FLAWS, Flaw, finder
from gossamer.web.markup import is_inert

# Old templates wrap every script so, and search engines take it off.
_WRAPPER = r"\A\s*(?:(?://|/\*)\s*)?<!\[CDATA\[(?:\s*\*/)?|(?://|/\*)[ \t]*\]\]>(?:\s*\*/)?\s*\Z|\]\]>\s*\Z"


def json_ld_faults(page: Page) -> list[Flaw]:
    scripts = page.document.select("script[type*='ld+json' i]:not([src])")[:MAX_FLAWS]
    return [flaw for script in scripts if not is_inert(script) and (flaw := _fault(script))]


def _fault(script: Element) -> Flaw | None:
    source, line, near = script.text, script.source_line, ""
    if "]]>" in source:
        source = re.sub(_WRAPPER, lambda wrapper: "\n" * wrapper[0].count("\n"), source)
    try:
        if isinstance(json.loads(source, parse_constant=_refuse, parse_int=float), dict | list):
            return None
        problem = "it is neither an object nor a list"
    except json.JSONDecodeError as error:
        before, after = source[: error.pos], source[error.pos :]
        is_last_comma = (before.rstrip()[-1:] + after.replace(" ", "")[:2]).startswith((",}", ",]"), 0)
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        problem = "a comma before the closing bracket" if is_last_comma else problem[0].lower() + problem[1:]
        problem = problem if source.strip() else "it is empty"
        line, near = line and line + error.lineno - 1, " ".join((before[-30:] + after[:15]).split())
    except ValueError as error:
        problem = str(error)
    except RecursionError:
        problem = "it is nested too deeply"
    detail = f"the JSON-LD does not parse: {problem}"
    return Flaw("invalid_json_ld", detail, f"{detail}, near {near}" if near else detail, line, text=near or None)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"JSON has no {constant}")


JSON_LD = Analysis("json_ld_faults", json_ld_faults, result=list[Flaw])
KIND = Kind("structured_data", "JSON-LD that does not parse", 22)
_FIX = "Correct the JSON, or have a JSON library write it."
CHECKS = [Check("invalid_json_ld", KIND, "warning", _FIX, finder(JSON_LD), (JSON_LD, FACTS))]
