"""Walks back in time, from the newest post to where the last round began, in requests that overlap.

A cursor has `floor`, where the last round began, and in mid-walk `top`, where this one did. Only a reply that repeats a
post and holds nothing older ends a walk and raises the floor, since a search that is down may answer with no posts.
"""

from gossamer.sources.base import Batch, Cursor, TryLater


def next_walk(cursor: Cursor) -> Cursor:
    """One that was cut short goes on, except for the first, which could go back without end."""
    return cursor | {"restarted": False} if cursor.get("floor") else {"floor": cursor.get("top")}


def after_silence(cursor: Cursor) -> Batch:
    """A reply lacks even the post that the last one ended with. That may have been deleted, so start from the top."""
    if cursor.get("restarted"):
        raise TryLater("the search has stopped giving the posts that it gave a moment ago, so it seems to be down")
    return Batch([], {"floor": cursor.get("floor"), "restarted": True}, more=True)
