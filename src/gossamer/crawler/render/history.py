"""What rendering has gained so far, so that `auto` stops running pages in vain."""

from gossamer.bounded import BoundedDict
from gossamer.crawler.render.choice import building_scripts
from gossamer.web.html import PageReading
from gossamer.web.urls import host_of

FRUITLESS_RENDERINGS = 3
TRY_AGAIN_EVERY = 10

_MAX_KINDS = 10_000


class RenderHistory:
    """Some pages only look as if their content were missing. They are told apart by their site, scripts and sign."""

    def __init__(self) -> None:
        self._fruitless: BoundedDict[int, int | None] = BoundedDict(_MAX_KINDS)  # None once a rendering has paid

    @staticmethod
    def kind_of(url: str, page: PageReading, sign: str) -> int:
        scripts = list(page.document.iter_elements("script"))
        sources = tuple(source for script in scripts if (source := script.attr("src")))
        # Beside the site's files, inline scripts are mostly settings, which differ from page to page.
        inline = building_scripts(page.document) if sources else [script.text for script in scripts]
        return hash((host_of(url), sign, sources, *inline))

    def worth_rendering(self, kind: int) -> bool:
        count = self._fruitless.get(kind, 0)
        if count is None or count < FRUITLESS_RENDERINGS or count % TRY_AGAIN_EVERY == 0:
            return True
        self._fruitless[kind] = count + 1
        return False

    def learn(self, kind: int, plain: PageReading, rendered: PageReading | None) -> None:
        count = self._fruitless.get(kind, 0)
        self._fruitless[kind] = None if count is None or (rendered and _adds(plain, rendered)) else count + 1


def _adds(plain: PageReading, rendered: PageReading) -> bool:
    """A "Copy" button on a long page is no gain."""
    before, after = _words(plain), _words(rendered)
    return not set(rendered.links) <= set(plain.links) or len(after - before) > min(len(before) // 20, 10)


def _words(page: PageReading) -> set[str]:
    shown = page.document.select("body, body *:not(script, style, noscript, noscript *)")
    return {word for tag in shown for node in tag.children for word in str(getattr(node, "data", "")).split()}
