"""The tool that reads one page."""

from typing import Any

from gossamer.errors import UsageError
from gossamer.mcp.answers import CONTENT, UNTRUSTED, about, part_of
from gossamer.mcp.crawling import spec_parameter
from gossamer.mcp.tool import LONGEST_URL, OFFSET, Parameter, Tool
from gossamer.output.rows import Row
from gossamer.workspace.allowance import Allowance
from gossamer.workspace.errors import NotFound
from gossamer.workspace.live_pages import LivePages
from gossamer.workspace.reading import markdown


def reading_tool(allowance: Allowance) -> Tool:
    live = LivePages(allowance)

    def read(url: str, limit: int, offset: int | None = None, crawl: str | None = None, **options: Any) -> Row:
        if crawl is None:
            page, head = live.read(url, options, again=bool(offset)), UNTRUSTED
        elif options:
            raise UsageError("A crawl's page is read as it was stored. Leave out `render`, or `crawl`.")
        else:
            campaign = allowance.workspace.campaign(crawl)
            try:
                page, head = markdown(campaign, url), about(campaign)
            except NotFound as error:
                raise UsageError(f"{error} Leave out `crawl` to fetch it now, or find it with `pages`.") from error
        offset = page.get("offset", 0) if offset is None else offset
        return head | page | {"offset": offset} | part_of(page["text"], offset, limit)

    parameters = [
        Parameter("url", "An http or https URL.", required=True, most=LONGEST_URL),
        Parameter("crawl", "Read the copy in this crawl. Without it, the page is fetched now."),
        OFFSET._replace(help=f"{OFFSET.help} Without it, a crawl's copy begins at the URL's #anchor.", default=None),
        Parameter("limit", "Characters to give at most.", int, CONTENT, least=1),
        spec_parameter("render"),
    ]
    description = (
        "Read one web page, PDF or DOCX as Markdown: its main text with its links, without menus. "
        "A long one comes in parts."
    )
    return Tool("read", description, parameters, read, fetches=True)
