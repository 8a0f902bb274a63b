"""A Chromium that has no network of its own, started when first needed and replaced when it fails."""

import asyncio
import os
import shutil
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

from gossamer.crawler.render.tab import Order, Snapshot, Tab
from gossamer.errors import GossamerError, UsageError, require_extra

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Playwright

MAX_TABS = 2
PAGES_PER_BROWSER = 500  # then it is replaced, since a browser's memory only grows

_CLOSING_SECONDS = 5
# The headless shell comes first: it builds no window for each page, which is most of what a small page costs.
_PROGRAMS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
)
_MACOS_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
# A tab's requests are answered before they reach the network. All others (WebSockets, pop-ups, prefetches, the
# browser's own) are sent to a proxy that does not exist, and no name or address resolves.
_SEAL = (
    "--proxy-server=http://sealed.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_THRIFT = ("--disable-gpu", "--js-flags=--max-old-space-size=512")
_NO_PICTURES = "--blink-settings=imagesEnabled=false"
_REMEDY = "Install Chromium (`playwright install chromium`, or your system's package), or set GOSSAMER_CHROMIUM."


class RenderingFailed(Exception):
    """The page hung or crashed the browser."""


def find_chromium() -> str | None:
    """The program to run, or None for Playwright's own. Raises UsageError if rendering cannot work."""
    require_extra("render", "--render", "playwright")
    if given := os.environ.get("GOSSAMER_CHROMIUM"):
        if found := shutil.which(given):
            return found
        raise UsageError(f"GOSSAMER_CHROMIUM names {given}, which is not a program. Correct or unset it.")
    return next(filter(None, map(shutil.which, (*_PROGRAMS, _MACOS_CHROME))), None)


class Browser:
    """Renders at most MAX_TABS pages at a time, each in a fresh profile."""

    def __init__(self) -> None:
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._changing = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._process_id: int | None = None
        self._pages = self._open_tabs = 0
        self._pictures = False

    async def render(self, order: Order) -> Snapshot:
        """A hang or crash costs one retry."""
        async with self._tabs:
            with suppress(RenderingFailed):
                return await self._attempt(order)
            return await self._attempt(order)

    async def close(self) -> None:
        async with self._changing:
            await self._stop()

    async def _attempt(self, order: Order) -> Snapshot:
        chromium = await self._running(order.needs_pictures)
        tab = Tab(order)
        self._pages += 1
        self._open_tabs += 1
        try:
            return await tab.run(chromium)
        except TimeoutError:
            raise RenderingFailed("the page hung the browser") from None
        except Exception as error:  # Playwright raises a bare Exception when its driver has gone
            if tab.fault:
                raise tab.fault from None
            raise RenderingFailed("the browser crashed") from error
        finally:
            self._open_tabs -= 1
            try:
                await asyncio.wait_for(tab.close(), _CLOSING_SECONDS)
            except Exception:
                await self._discard(chromium)

    async def _running(self, pictures: bool) -> "Chromium":
        async with self._changing:
            is_due = self._pages >= PAGES_PER_BROWSER or pictures > self._pictures
            while is_due and self._open_tabs:
                await asyncio.sleep(0.1)
            if self._chromium is None or not self._chromium.is_connected() or is_due:
                await self._stop()
                self._pictures = pictures
                self._chromium, self._pages = await self._launch(), 0
            return self._chromium

    async def _discard(self, chromium: "Chromium") -> None:
        async with self._changing:
            if chromium is self._chromium:
                self._kill()
                await self._stop()

    async def _launch(self) -> "Chromium":
        program = find_chromium()
        from playwright.async_api import Error, async_playwright

        self._playwright = await async_playwright().start()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium's sandbox does not start
        try:
            chromium = await self._playwright.chromium.launch(
                executable_path=program,
                args=[*_SEAL, *_THRIFT, *([] if self._pictures else [_NO_PICTURES])],
                chromium_sandbox=not (is_root or os.environ.get("GOSSAMER_CHROMIUM_NO_SANDBOX")),
                handle_sigint=False,
                timeout=60_000,
            )
            processes = await (await chromium.new_browser_cdp_session()).send("SystemInfo.getProcessInfo")
        except Error as error:
            if "Executable doesn't exist" in error.message:
                raise UsageError(f"--render found no browser. {_REMEDY}") from error
            if "sandboxing failed" in error.message or "usable sandbox" in error.message:
                raise GossamerError(
                    "Chromium's sandbox cannot start on this system. Use your system's Chromium package, "
                    "or set GOSSAMER_CHROMIUM_NO_SANDBOX=1 if you trust the sites."
                ) from error
            raise GossamerError(f"Chromium did not start: {error.message.splitlines()[0]}. {_REMEDY}") from error
        self._process_id = next((each["id"] for each in processes["processInfo"] if each["type"] == "browser"), None)
        return chromium

    def _kill(self) -> None:
        # Only while it is connected is the number sure to be still the browser's.
        if self._process_id and self._chromium and self._chromium.is_connected():
            with suppress(OSError):
                os.kill(self._process_id, getattr(signal, "SIGKILL", signal.SIGTERM))

    async def _stop(self) -> None:
        if self._chromium:
            try:
                await asyncio.wait_for(self._chromium.close(), _CLOSING_SECONDS)
            except Exception:
                self._kill()
        if self._playwright:
            with suppress(Exception):
                await asyncio.wait_for(self._playwright.stop(), _CLOSING_SECONDS)
        self._playwright = self._chromium = self._process_id = None
