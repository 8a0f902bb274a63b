"""Whether a refresh got the answer that the archive holds already, so that nothing need be stored or read."""

import json
from hashlib import sha1

from gossamer.crawler.visit.answers import onward
from gossamer.crawler.visit.conditional import conditions_from, means_the_same
from gossamer.crawler.visit.stored import Unchanged
from gossamer.errors import GossamerError
from gossamer.fetch.results import Rendering, Response
from gossamer.frontier.frontier import Frontier
from gossamer.frontier.rules import Rules
from gossamer.store.rows import Capture, Outcome, UrlRow
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter
from gossamer.web.messages import declared_length, parse_head


def confirm_if_same(shard: ShardWriter, frontier: Frontier, row: UrlRow, response: Response) -> bool:
    if not row.capture or row.outcome == Outcome.QUEUED:
        return False
    held, revisits = shard.capture(row.capture), frontier.revisits
    if isinstance(response, Rendering) != (held.kind == "conversion"):
        return False
    if isinstance(response, Rendering):
        if sha1(response.body).digest() != held.sha1:
            return False
        response, held = response.original, shard.rendered_from(held)
    if isinstance(response, Unchanged):
        revisits.confirm(row, 304)
    elif response.status != held.status:
        return False
    elif response.status >= 300 or response.body_skipped:
        if not _is_same_without_body(response, held, frontier.url_table.rules):
            return False
        revisits.confirm(row, response.status)
        if held.redirect_to and "set-cookie" in response.headers:  # which this run may have lacked so far
            frontier.url_table.revisit(row, held.redirect_to, set_cookie=True)
    elif (headers := _headers_if_same(shard, response, held)) is not None:
        conditions = conditions_from(response.headers)
        revisits.confirm(row, held.status, None if conditions == conditions_from(headers) else json.dumps(conditions))
    else:
        return False
    sent = response.confirmation or response if isinstance(response, Unchanged) else response
    shard.count_request(len(sent.head) + len(sent.payload))
    return True


def _is_same_without_body(response: Response, held: Capture, rules: Rules) -> bool:
    """An error page's wording is not kept up to date."""
    if response.status >= 300:
        return ((target := onward(response)) and rules.clean(target)) == held.redirect_to
    about = (None, declared_length(response.headers), response.headers.get("content-type", ""))
    return (held.warc, held.size, held.content_type) == about


def _headers_if_same(shard: ShardTables, response: Response, held: Capture) -> dict[str, str] | None:
    if held.warc is None or (sha1(response.body).digest(), response.truncated) != (held.sha1, held.truncated):
        return None
    try:
        headers = parse_head(shard.http(held)[0]).headers
    except GossamerError:  # a damaged record is for `verify` to find
        return None
    return headers if means_the_same(headers, response.headers) else None
