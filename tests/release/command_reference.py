"""Writes docs/commands.md from the commands' own help."""

import inspect
import re

from command_tree import commands, name_of, options_of, usage_of

from gossamer.cli import main
from gossamer.cli.options import RUN_OPTIONS, SPEC_OPTIONS
from gossamer.spec.fields import fields_of
from gossamer.spec.options import FIELDS
from gossamer.spec.run_options import RunOptions

PAGE = "commands.md"
INTRODUCTION = """\
# Commands

<!-- Made from the commands' help by tests/release/regenerate.py. Edit the help, not this page. -->

{index}

Data goes to stdout, and progress, summaries and hints to stderr. Every command takes `--help`, and `--debug` to show a
traceback with an error. An option whose value ends in `...` can be repeated. `DIR` is a crawl folder, finished or
running. The [exit codes](crawling.md#exit-codes) are the same for all.

A **listing** takes `--format table|jsonl|json|csv|tsv` and `-o FILE`. Without `--format`, the file's suffix chooses;
else it is a table on a terminal, and otherwise JSON lines. A table shows only the main fields. A name that ends in
`.gz` is compressed, and missing folders are made.

## Shell completion

| shell | add this line | to |
|---|---|---|
| bash 4.4 or later | `eval "$(_GOSSAMER_COMPLETE=bash_source gossamer)"` | `~/.bashrc` |
| zsh | `eval "$(_GOSSAMER_COMPLETE=zsh_source gossamer)"` | `~/.zshrc`, after `compinit` |
| fish | `_GOSSAMER_COMPLETE=fish_source gossamer \\| source` | `~/.config/fish/completions/gossamer.fish` |

The tests cover bash. The scripts for all three are [click](https://click.palletsprojects.com/)'s.
"""
SHARED = """\
## Shared options

[Options](options.md) lists the spec options, which later runs keep, and the run options, which they do not. These four
count among them on the command line: `--quiet` as a run option, and the others as spec options."""
LISTING = {
    ("--format [table|jsonl|json|csv|tsv]", "Default: by the file's suffix; else a table on a terminal, or jsonl."),
    ("-o, --output FILE", "Write to this file."),
}
OF_CRAWLS = [field.flags[-1] for field in SPEC_OPTIONS + RUN_OPTIONS]


def command_reference():
    contexts = list(commands())
    crawl = _records(next(context for context in contexts if name_of(context) == "crawl"))
    shared = {flag: crawl[flag] for flag in OF_CRAWLS}
    index = [(title, ", ".join(f"[{name}](#{name})" for name in names)) for title, names in main.commands().items()]
    parts = [INTRODUCTION.format(index="\n".join(f"- **{title}:** {links}" for title, links in index)).strip()]
    for title, names in main.commands().items():
        parts.append(f"## {title.replace('Crawl', 'Make a crawl')}")
        parts += [part for each in contexts if name_of(each).split()[0] in names for part in _command(each, shared)]
    declared = {field.flags[-1] for field in (*FIELDS.values(), *fields_of(RunOptions))}
    parts += [SHARED, _table("option", [record for flag, record in shared.items() if flag not in declared])]
    return "\n\n".join(parts) + "\n"


def _records(context):
    """Each option's line in the help, by its long flag."""
    records = {option.opts[-1]: option.get_help_record(context) for option in options_of(context) if not option.hidden}
    return {
        flag: (re.sub(r" / --no-\S+", "", name) if flag in OF_CRAWLS else name, _plain(text))
        for flag, (name, text) in records.items()
    }


def _plain(text):
    return re.sub(r"\s*\[[\d.<=]*x[<>=\d.]+\]$", "", text).replace("  [required]", " Required.")


def _command(context, shared):
    yield f"{'#' * (2 + len(name_of(context).split()))} {name_of(context)}"
    yield f"`{usage_of(context)}`"
    yield from _prose(context.command.help)
    records = _records(context)
    borrowed = [flag for flag, record in records.items() if shared.get(flag) == record]
    own = [record for flag, record in records.items() if flag not in borrowed]
    notes = []
    if set(own) >= LISTING:
        own, notes = [record for record in own if record not in LISTING], ["A listing."]
    if own:
        yield _table("option", own)
    taken = []
    for kind, table in (("spec", SPEC_OPTIONS), ("run", RUN_OPTIONS)):
        link = f"[{kind} options](#shared-options)"
        flags = [field.flags[-1] for field in table]
        have = [flag for flag in flags if flag in borrowed]
        if len(have) > len(flags) * 0.75:
            lacking = ", ".join(f"`{flag}`" for flag in flags if flag not in have)
            taken.append(f"the {link}" + (f" except {lacking}" if lacking else ""))
        elif have:
            taken.append(f"the {link} " + ", ".join(f"`{flag}`" for flag in have))
    if notes := notes + ([f"Takes {' and '.join(taken)}."] if taken else []):
        yield " ".join(notes)
    yield from _prose(context.command.epilog)


def _prose(text):
    for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
        if paragraph.startswith("\b"):
            yield f"```text\n{paragraph[2:]}\n```"
        else:
            yield _escaped(" ".join(paragraph.split()))


def _escaped(text):
    pieces = text.split("`")
    pieces[::2] = [re.sub(r"([*<])", r"\\\1", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def _table(title, records):
    rows = [(f"`{name}`", _escaped(text)) for name, text in records]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"| {title} | |", "|---|---|", *lines])
