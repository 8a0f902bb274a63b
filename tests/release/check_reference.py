"""Writes docs/checks.md from the audit's checks."""

from gossamer.reports.audit.kinds import KINDS, SHORTHANDS, checks_of

PAGE = "checks.md"
INTRODUCTION = """\
# Audit checks

<!-- Made from src/gossamer/reports/audit/checks by tests/release/regenerate.py. Edit the checks, not this page. -->

The [audit](audit.md) lists its findings by kind, most serious first. `--kind` and `--fail-on` take these kinds, `any`
for all of them, and `broken` for {broken}.

| kind | means |
|---|---|
"""
HEADING = """
## Checks

Each finding comes from one check.

| check | kind | severity | fix |
|---|---|---|---|
"""


def check_reference():
    kinds = [f"| `{kind.name}` | {kind.meaning} |\n" for kind in KINDS.values()]
    checks = [f"| `{c.name}` | `{c.kind.name}` | {c.severity} | {_plain(c.fix)} |\n" for c in checks_of(KINDS)]
    introduction = INTRODUCTION.format(broken=", ".join(f"`{kind}`" for kind in SHORTHANDS["broken"]))
    return "".join([introduction, *kinds, HEADING, *checks])


def _plain(text):
    return text.replace("<", "\\<").replace("|", "\\|")
