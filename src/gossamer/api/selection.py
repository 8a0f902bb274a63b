"""Which of a site's URLs and pages the user wants."""

from collections.abc import Iterable

from gossamer.page.page import Page
from gossamer.spec.options import build_spec
from gossamer.web.patterns import UrlPattern


class Selection:
    def __init__(
        self,
        substrings: Iterable[str] = (),
        language: str | None = None,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
    ) -> None:
        self._substrings = tuple(substrings)
        self._include, self._exclude = [*map(UrlPattern, include)], [*map(UrlPattern, exclude)]
        self.language = None
        if language:
            from gossamer.focus.languages import LanguageWeights
            from gossamer.page.text.language import known_language

            self.language = known_language(language)
            self._languages = LanguageWeights(build_spec(None, ["example.org"], {"language": [self.language]}))

    def objection(self, url: str) -> str | None:
        """Why the URL is not wanted, if it is not."""
        if self._substrings and not any(text in url for text in self._substrings):
            return "not matching --url-filter"
        is_included = not self._include or any(pattern.matches(url) for pattern in self._include)
        if not is_included or any(pattern.matches(url) for pattern in self._exclude):
            return "filtered by --include or --exclude"
        return "in another language" if self.names_other_language(url) else None

    def names_other_language(self, url: str) -> bool:
        named = self._languages.in_url(url) if self.language else None
        return named is not None and named.partition("-")[0] != self.language

    def is_in_other_language(self, page: Page) -> bool:
        """Judged by the text. A page with too little of it is given the benefit of the doubt."""
        if not self.language:
            return False
        from gossamer.page.text.language import language_of
        from gossamer.page.text.main_text import main_text

        return language_of(main_text(page)) not in (None, self.language)
