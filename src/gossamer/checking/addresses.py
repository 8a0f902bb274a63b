"""Where a site will be published."""

from gossamer.errors import UsageError
from gossamer.frontier.scope import site_of
from gossamer.web.urls import InvalidUrl, origin_of, seed_url, target_of

UNNAMED = "https://folder.invalid/"  # stands in for the address of a folder that has none; users never see it


class BaseUrl:
    """A folder on the web. As in a crawl's scope, its scheme and a `www.` make no difference."""

    def __init__(self, text: str) -> None:
        try:
            url = seed_url(text).partition("?")[0]
        except InvalidUrl as error:
            raise UsageError(
                f"--base-url {text}: {error}. Give the site's address, such as https://example.org/."
            ) from error
        folder, _, name = url.rpartition("/")
        self.url = f"{folder}/" if not name or name.lower().endswith((".html", ".htm", ".php")) else f"{url}/"
        self.origin, self.path, self.site = origin_of(self.url), target_of(self.url), site_of(self.url)

    def rest_of(self, url: str) -> str | None:
        """The path and query below it. None for a URL elsewhere."""
        if url.startswith(self.url):
            return url[len(self.url) :]
        if site_of(url) == self.site and (target := target_of(url)).startswith(self.path):
            return target[len(self.path) :]
        return None
