"""`gossamer mcp` behind the official client, for code that is not asynchronous."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client


class Caller:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def result(self, tool, /, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def __call__(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        text = result.content[0].text
        assert not result.is_error, text
        assert json.loads(text) == result.structured_content
        assert len(text) <= 24_100
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def parts(self, tool, /, **arguments):
        offset = 0
        while offset is not None:
            yield (answer := self(tool, offset=offset, **arguments))
            offset = answer["next_offset"]

    def rows(self, tool, /, **arguments):
        return [row for answer in self.parts(tool, **arguments) for row in answer["items"]]


@contextmanager
def mcp_server(root, *flags, **client):
    command = ["-m", "gossamer", "mcp", *map(str, (root, *flags))]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, sys.__stderr__), **client)) as connected,
    ):
        yield Caller(portal, connected)
