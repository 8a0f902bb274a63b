"""Writes docs/options.md from the options' declarations."""

from gossamer.spec.fields import Redo, fields_of
from gossamer.spec.options import FIELDS, KEYWORDS
from gossamer.spec.run_options import RunOptions
from gossamer.spec.sections import HEADINGS

PAGE = "options.md"
INTRODUCTION = """\
# Options

<!-- Made from the fields in src/gossamer/spec by tests/release/regenerate.py. Edit the fields, not this page. -->

An option has a flag on the [command line](commands.md), a keyword in [Python](python.md) and, unless it is for one run
only, a key in the [spec](spec.md). A value that ends in `...` can be repeated, and each switch of the spec has a
`--no-` form. The last column says what a crawl does again when the option changes:

| a change | means |
|---|---|
| ranks | the queue is put in a new order |
| judges | each known URL is allowed or ruled out anew |
| reads | it judges; if something was turned on, stored pages are read again for what was passed over |
| renders | it judges; if rendering was turned on, fetched pages are queued for the browser |
"""
VERBS = {Redo.RANK: "ranks", Redo.JUDGE: "judges", Redo.READ: "reads", Redo.RENDER: "renders"}


def option_reference():
    of_runs = [field for field in fields_of(RunOptions) if field.option.help]
    parts = [INTRODUCTION]
    for heading in HEADINGS:
        fields = [field for field in (*FIELDS.values(), *of_runs) if field.option.section.heading == heading]
        rows = [_row(field, field not in of_runs) for field in sorted(fields, key=lambda field: field.option.order)]
        titles = ["flag", "Python", "means", "in the spec", "a change"][: len(rows[0])]
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in (titles, *rows)]
        parts.append(f"## {heading}\n\n{lines[0]}{'|---' * len(titles)}|\n{''.join(lines[1:])}")
    return "\n".join(parts)


def _row(field, in_spec):
    about = field.option
    flag = f"`{field.flags[-1]} {field.metavar}".strip() + "`" if about.help else ""
    keywords = [name for name, each in KEYWORDS.items() if each is field] if in_spec else [field.name]
    means = (about.help or f"{about.label}. {about.hint}".strip()).replace("*", "\\*")
    row = [flag, ", ".join(f"`{name}`" for name in keywords), means]
    return [*row, f"`{field.path}`", VERBS[about.redo]] if in_spec else row
