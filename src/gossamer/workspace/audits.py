"""An audit at a glance, as its cached report last left it."""

from gossamer.output.rows import Row
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.gaps import lacking
from gossamer.reports.audit.kinds import CHECKS, KINDS
from gossamer.workspace.campaign import Campaign


def audit_summary(campaign: Campaign) -> Row:
    """The checks that found something, and what was not checked."""
    with campaign.reading() as analyser:
        audit = Audit(analyser)
        found = [
            {"check": name, "severity": CHECKS[name].severity, "fix": CHECKS[name].fix}
            | {"kind": CHECKS[name].kind.name, "about": CHECKS[name].kind.meaning, "places": places, "causes": causes}
            for name, (places, causes) in audit.by_check().items()
        ]
        titles = {name: check.title for name, check in CHECKS.items()} | {name: k.title for name, k in KINDS.items()}
        gaps, whole = audit.gaps(), [*lacking(analyser.reader)]  # several checks each count a part of these
        gaps = [gap for gap in gaps if gap in whole or gap.kind not in {each.kind for each in whole}]
        return {"checks": found, "titles": titles, "gaps": gaps}
