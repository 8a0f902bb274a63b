"""What routes and views are handed."""

from typing import Annotated

from fastapi import Depends, Form, Query, Request

from gossamer.workspace.campaign import Campaign
from gossamer.workspace.root import Workspace


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Root = Annotated[Workspace, Depends(_workspace)]


def _campaign(name: str, workspace: Root) -> Campaign:
    return workspace.campaign(name)


Named = Annotated[Campaign, Depends(_campaign)]
Round = Annotated[int | None, Query(ge=1, le=10**9, description="The number of a round; the crawl itself is 1.")]


def _in_round(campaign: Named, round: Round = None) -> Campaign:
    return campaign.in_round(round)


InRound = Annotated[Campaign, Depends(_in_round)]
Offset = Annotated[int, Query(ge=0, le=10**9, description="Rows to skip.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="Rows to give at most.")]
Text = Annotated[str, Query(max_length=1000)]
Typed = Annotated[str, Form()]
Wait = Annotated[float, Query(ge=0, le=600, description="Seconds to wait for the analysis to catch up.")]
