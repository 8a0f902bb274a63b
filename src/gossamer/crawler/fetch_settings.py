"""The fetcher's settings, from a spec and a run's job."""

from gossamer import __version__
from gossamer.crawler.protocol import Job
from gossamer.fetch.settings import Credentials, FetchSettings
from gossamer.spec.model import CrawlSpec
from gossamer.web.urls import host_of, origin_of

USER_AGENT = f"gossamer/{__version__} (web crawler)"
_PER_ADDRESS = 16


def fetch_settings(spec: CrawlSpec, job: Job) -> FetchSettings:
    settings, seeds = spec.crawl_settings, spec.get_seed_urls()
    named = {*map(host_of, seeds), *settings.allow, *settings.whitelist}
    if job.login:
        named.add(host_of(job.login.url))
    language = None
    if settings.api_sources:
        from gossamer.sources.catalogue import source_hosts

        named.update(source_hosts(spec))
    if spec.html_crawl_spec.language_preferences:
        from gossamer.focus.languages import accept_language

        language = accept_language(spec)
    return FetchSettings(
        user_agent=(settings.user_agent or USER_AGENT) + (f" ({settings.contact})" if settings.contact else ""),
        timeout=settings.timeout,
        max_bytes=settings.max_bytes,
        per_address=settings.per_address or max(_PER_ADDRESS, settings.per_host),
        proxy=job.proxy,
        ca_file=job.ca_file,
        insecure=settings.insecure,
        resolve=job.resolve,
        allow_private=settings.allow_private and not job.public_only,
        named_hosts=frozenset(() if job.public_only else named),
        credentials=Credentials(frozenset(map(origin_of, seeds)), job.headers, job.auth, job.cookies_file, job.login),
        accept_language=language,
        http2=settings.http2,
    )
