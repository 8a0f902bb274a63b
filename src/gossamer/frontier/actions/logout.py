"""Links and buttons that end a session."""

from typing import TYPE_CHECKING

from gossamer.frontier.actions.addresses import action_in
from gossamer.frontier.actions.links import label_of
from gossamer.frontier.actions.words import is_a, segments_of
from gossamer.web.urls import target_of

if TYPE_CHECKING:
    from turbohtml import Element


def may_speak_of_logout(text: str) -> bool:
    """A quick sieve for a page's many links."""
    return is_a("near a logout", text.lower())


def logs_out(url: str) -> bool:
    """By its address alone."""
    return is_a("logout command", action_in(url) or "")


def is_logout(control: "Element", url: str) -> bool:
    """Of a link or button, and where it leads. A manual's chapter may be called "Log out" too."""
    if logs_out(url):
        return True
    folders = segments_of(target_of(url).partition("?")[0])[:-1]
    is_an_article = any(is_a("documentation", each) or is_a("prose", each) for each in folders)
    return is_a("logout label", label_of(control)) and not is_an_article
