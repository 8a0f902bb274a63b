"""Everything that users can script against, a line each."""

import ast
import dataclasses
import inspect
import re
import tempfile
import textwrap
from functools import cached_property
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import click
from command_tree import commands, options_of, usage_of
from serving import serving
from support import ROOT

from gossamer.api.reports import report_named, summaries

HEADER = """\
# gossamer's public surface. A line may be added in any release, and changed or removed only in a major one.
# After a deliberate change, run: python tests/release/regenerate.py
"""
MODULES = ("gossamer", "gossamer.spec", "gossamer.compat", "gossamer.testing")
SOURCE_PLUG_INS = ("Batch", "Post", "Reply", "Source", "SourceError", "TryLater")

# What public calls return or pass to a callback. Their members are public; their homes and constructors are not.
RESULTS = (
    "api.snapshots:Rows",
    "archive.verify:Verification",
    "offline.map_reduce:Context",
    "offline.analyses:Analysed",
    "reports.audit.audit:Audit",
    "reports.audit.audit:Group",
    "reports.changes.diff:Changes",
    "reports.catalogue.corpus:CorpusSummary",
    "reports.export.base:Exported",
    "reports.catalogue.extract:ExtractionSummary",
    "reports.graph.graph:Graph",
    "reports.catalogue.words:WordsSummary",
    "archive.inspection:Finding",
)
# Where a method's `**options` go.
KEYWORDS = {
    "corpus": "reports.catalogue.corpus:Corpus",
    "export": "reports.export.registry:export",
    "extract": "reports.catalogue.extract:Extraction",
    "graph": "reports.graph.view:GraphOptions",
    "search": "reports.catalogue.search:Search",
    "words": "reports.catalogue.words:Words",
}
# Members that only gossamer's own modules are meant to use.
INTERNAL = {
    "Analysed.own",
    "Audit.gaps",
    "Audit.has_baseline",
    "Audit.analyser",
    "Graph.options",
    "Graph.picture",
    "Context.spec_texts",
    "CrawlSpec.identified",
    "CrawlSpec.problems",
    "CrawlSpec.revised_as",
    "Status.count",
    "words.stop_list",
    *(f"SyntheticWeb.{name}" for name in ("is_open", "name", "page_at", "path", "random", "targets")),
}


def public_surface():
    sections = {"Python": python_lines(), "Commands": command_lines(), "HTTP": route_lines(), "Names": name_lines()}
    return HEADER + "".join(f"\n## {title}\n" + "\n".join(lines) + "\n" for title, lines in sections.items())


def python_lines():
    names = [f"{module}.{name}" for module in MODULES for name in sorted(import_module(module).__all__)]
    for name in names + [f"gossamer.sources.base.{name}" for name in SOURCE_PLUG_INS]:
        thing = resolve_name(":".join(name.rsplit(".", 1)))
        if inspect.isclass(thing):
            yield from _class_lines(name, thing)
        else:
            yield _function_line(name, thing) if callable(thing) else name
    crawl = resolve_name("gossamer:Crawl")
    for name in (name for name in summaries() if not hasattr(crawl, name)):
        yield f"gossamer.Crawl.{name}{_signature(report_named(name)).replace('analyser', '', 1).replace('(, ', '(')}"
    for place in RESULTS:
        result = resolve_name(f"gossamer.{place}")
        yield from (f"(result) {line}" for line in _member_lines(result.__name__, result))
    # Version 1 knew the page that analyses get by this name.
    yield from (f"(result) {line}" for line in _member_lines("ArchivedPage", resolve_name("gossamer:Page")))
    for method, place in KEYWORDS.items():
        parameters = inspect.signature(resolve_name(f"gossamer.{place}")).parameters.values()
        named = inspect.signature(getattr(resolve_name("gossamer:Crawl"), method)).parameters
        for each in parameters:
            if each.default is not each.empty and each.name not in named and f"{method}.{each.name}" not in INTERNAL:
                yield f"(keyword) Crawl.{method}({each.name}={each.default!r})"


def _class_lines(name, kind):
    if issubclass(kind, Exception):
        yield f"{name} is a {', '.join(base.__name__ for base in kind.__bases__)}"
    else:
        yield name + ("" if hasattr(kind, "__struct_fields__") or name == "gossamer.Page" else _signature(kind))
    yield from _member_lines(name, kind)


def _member_lines(name, kind):
    members = {}
    for base in reversed([base for base in kind.__mro__ if base.__module__.startswith("gossamer")]):
        members |= dict.fromkeys([*_assigned_in_init(base), *inspect.get_annotations(base)]) | vars(base)
    for member, value in sorted(members.items()):
        public = not member.startswith("_") or member in ("__iter__", "__next__", "__enter__")
        if public and f"{kind.__name__}.{member}" not in INTERNAL:
            is_method = inspect.isroutine(value) and not isinstance(value, cached_property)
            is_method = is_method and not inspect.isdatadescriptor(value)
            yield _function_line(f"{name}.{member}", getattr(kind, member)) if is_method else f"{name}.{member}"


def _assigned_in_init(kind):
    if not inspect.isfunction(vars(kind).get("__init__")) or dataclasses.is_dataclass(kind):
        return []
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind.__init__))))
    stored = [node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]
    return [node.attr for node in stored if getattr(node.value, "id", None) == "self"]


def _function_line(name, function):
    return f"{name}{_signature(function)}{' async' if inspect.iscoroutinefunction(function) else ''}"


def _signature(function):
    """Names, order and defaults. Annotations are left out, since they can change without breaking a caller."""
    parameters = [
        each.replace(annotation=each.empty, default=each.default if len(repr(each.default)) < 40 else ...)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def command_lines():
    for context in commands():
        yield usage_of(context)
        for option in sorted(options_of(context), key=lambda option: option.opts[-1]):
            value = "|".join(option.type.choices) if isinstance(option.type, click.Choice) else "VALUE"
            value = option.metavar.rstrip(".") if re.fullmatch(r"[a-z]+\|[a-z|.]+", option.metavar or "") else value
            value = "" if option.is_flag else f" {value}{'...' if option.multiple else ''}"
            yield f"{context.command_path} {'/'.join(option.opts + option.secondary_opts)}{value}"


def route_lines():
    with tempfile.TemporaryDirectory() as root, serving(Path(root)) as service:
        schema = service.get("/openapi.json")
    for path, methods in sorted(schema["paths"].items()):
        for method, operation in sorted(methods.items()):
            query = sorted(each["name"] for each in operation.get("parameters", ()) if each["in"] == "query")
            yield f"{method.upper()} {path}" + (f" ?{', '.join(query)}" if query else "")


def name_lines():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    yield from (f"variable {name}" for name in sorted(set(re.findall(r"\"(GOSSAMER_[A-Z_]*[A-Z])\"", source))))
    groups = re.findall(r"(?:group=|ENTRY_POINTS = )\"(gossamer\.\w+)\"", source)
    yield from (f"entry point group {name}" for name in sorted(set(groups)))
    yield from (f"outcome {outcome.value}" for outcome in resolve_name("gossamer.store.rows:Outcome"))
    yield from (f"audit kind {kind}" for kind in sorted(resolve_name("gossamer.reports.audit.kinds:KINDS")))
