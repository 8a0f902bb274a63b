"""Webs on loopback to crawl: a scripted server, a seeded synthetic web of any size, and the demo site."""

from gossamer.testing.demo import demo_site
from gossamer.testing.faults import FAULTS
from gossamer.testing.messages import Request, Response
from gossamer.testing.server import LiveRequest, Server
from gossamer.testing.web import SyntheticWeb

__all__ = ["FAULTS", "LiveRequest", "Request", "Response", "Server", "SyntheticWeb", "demo_site"]
