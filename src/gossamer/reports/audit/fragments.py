"""Where a link's fragment ends up, through redirects and stubs as in a browser, and whether it is there."""

import re
from collections.abc import Callable
from functools import lru_cache

from gossamer.page.facts import FACTS
from gossamer.page.places import fragment_resolves
from gossamer.reports.audit.check import CheckRun
from gossamer.reports.audit.gaps import Gap
from gossamer.reports.audit.queries import excerpt_for, result_for
from gossamer.reports.audit.suggestions import meant_anchor
from gossamer.reports.audit.targets import Fault, Target

_SCRIPT_ROUTES = ("/", "!")  # fragments that a script reads, and that name no element
_PARAMETERS = r"\??[\w.-]+=."
# On other people's pages also the lines and comments that a code host adds by script.
_FOR_A_SCRIPT = r".*=|[LlR]\d+(?:C\d+)?(?:-[LR]?\d+(?:C\d+)?)?$|lines?-\d|readme|(?:issuecomment|diff|event|note)[-_]"
_MOST_STUBS = 5
_UNSEEN = Gap("unseen_anchors", "{urls} with an anchor in a page that is not stored, or not whole")
_SCRIPTED = Gap("scripted_anchors", "{urls} with an anchor that only a script could find")


class Fragments:
    def __init__(self, run: CheckRun, judge: Callable[[str], Target]) -> None:
        self._analyser, self._leave_out, self._judge = run.analyser, run.leave_out, judge
        self._anchors = lru_cache(maxsize=2048)(self._read_anchors)
        self._fault = lru_cache(maxsize=4096)(self._look_for)

    def _read_anchors(self, url: str) -> set[str] | None:
        return excerpt.anchors() if (excerpt := excerpt_for(self._analyser, url)) else None

    def not_plainly_in(self, target: Target, fragments: list[str]) -> list[str]:
        """Those for which `fault` has to be asked."""
        if not (target.page or target.html):
            return []
        names = () if target.fragment else self._anchors(target.final) or ()
        return [fragment for fragment in fragments if fragment not in names]

    def fault(self, target: Target, fragment: str) -> Fault | None:
        fragment = target.fragment or fragment
        if not (target.page or target.html) or fragment.startswith(_SCRIPT_ROUTES):
            return None
        names = self._anchors(target.final)
        return None if names and fragment in names else self._fault(target, fragment)

    def _look_for(self, target: Target, fragment: str, stubs: int = 0) -> Fault | None:
        names, url = self._anchors(target.final), f"{target.final}#{fragment}"
        if fragment_resolves(fragment, names or set()) or fragment.startswith(_SCRIPT_ROUTES):
            return None
        if target.outside and fragment_resolves(f"user-content-{fragment.lower()}", names or set()):
            return None  # GitHub and its like give a README's headings this prefix
        facts = result_for(self._analyser, FACTS, target.final)
        if names is None or facts is None or not target.whole:
            return self._leave_out(url, _UNSEEN)
        onward, detail = facts.onward, f'no element has the id or name "{fragment}"'
        if onward and onward.url and (onward.fragment or onward.keeps_fragment) and stubs < _MOST_STUBS:
            target = self._judge(onward.url)
            if target.unchecked:
                return self._leave_out(url, _UNSEEN)
            fragment = target.fragment or (fragment if onward.keeps_fragment else onward.fragment)
            return self._look_for(target, fragment, stubs + 1) if target.page or target.html else None
        is_read = facts.has_scripts and re.match(_PARAMETERS, fragment)
        may_be_added = target.outside and (facts.is_shell or re.match(_FOR_A_SCRIPT, fragment))
        if is_read or may_be_added or (onward and not onward.url):
            return self._leave_out(url, _SCRIPTED)
        if onward:
            detail += ", and the page forwards without the fragment"
            suggestion = onward.url and f"{onward.url}#{fragment}"
            suggestion = suggestion if fragment in (self._anchors(self._judge(onward.url).final) or ()) else None
        else:
            suggestion = (meant := meant_anchor(fragment, names)) and f"{target.final}#{meant}"
        check = "missing_external_anchor" if target.outside else "missing_anchor"
        return Fault(check, detail, f"no such anchor: {url}", suggestion=suggestion)
