"""A tool for each declared report that has rows."""

import inspect
from dataclasses import replace
from typing import Any

from gossamer.api.reports import Listing, Option, row_listings
from gossamer.errors import GossamerError
from gossamer.mcp.answers import about, paged
from gossamer.mcp.tool import CRAWL, LIMIT, LONGEST_URL, OFFSET, WAIT, Parameter, Tool
from gossamer.output.rows import Row
from gossamer.workspace.report_windows import report_window
from gossamer.workspace.root import Workspace


def report_tools(workspace: Workspace) -> list[Tool]:
    return [_tool(workspace, name, declared) for name, declared in row_listings().items()]


def _tool(workspace: Workspace, name: str, declared: type[Listing]) -> Tool:
    crawls = [each for each in declared.options() if each.names_a_crawl]
    common = [OFFSET, LIMIT, *([WAIT] if declared.needs or not declared.route else [])]
    taken = {each.name for each in (CRAWL, *common)}
    offered = [each for each in (*crawls, *declared.served_options().values()) if each.name not in taken]

    def run(crawl: str, offset: int, limit: int, wait: float = 0, **given: Any) -> Row:
        campaign = workspace.campaign(crawl)
        given |= {each.name: workspace.campaign(given[each.name]) for each in crawls if each.name in given}
        window, cached = report_window(campaign, name, given, offset, limit, wait)
        if window is None:
            assert cached
            if cached.error:
                raise GossamerError(cached.error)
            step, done, total = cached.progress or ("Starting", 0, 0)
            progress = f"{step}: {done:,} of {total:,}" if total else step
            return about(campaign) | {"ready": False, "next": f"No answer yet ({progress}). Make the same call again."}
        if cached and not cached.current:
            stale = f"This is from when the crawl had {cached.pages:,} pages. Ask again later for a newer answer."
            window = replace(window, left_out=[stale, *filter(None, [cached.error]), *window.left_out])
        return about(campaign) | paged(replace(window, items=[*map(_brief, window.items)]))

    parameters = [
        each._replace(default=declared.model_defaults.get(each.name, each.default))
        for each in (CRAWL, *map(_parameter, offered), *common)
    ]
    return Tool(name.replace("/", "_"), _description(declared), parameters, run)


def _brief(row: Row) -> Row:
    """A model has no use for what to highlight, nor for a snippet beside the whole text."""
    if "snippet" not in row:
        return row
    return {key: row[key] for key in row if key != "matches" and not (key == "snippet" and "text" in row)}


def _description(declared: type[Listing]) -> str:
    """After its first paragraph, a report's help is about the command."""
    return " ".join((declared.for_a_model or (inspect.getdoc(declared) or "").partition("\n\n")[0]).split())


def _parameter(option: Option) -> Parameter:
    kind = str if option.names_a_crawl else option.kind
    form = f" Written as {option.metavar}." if "=" in (option.metavar or "") else ""
    return Parameter(
        option.name, option.help + form, kind, None, option.required, option.repeats, option.choices, option.least,
        most=(option.longest or LONGEST_URL) if kind is str else None,
    )  # fmt: skip
