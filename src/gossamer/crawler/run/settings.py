"""What a run makes of the options that are not part of the spec."""

import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from gossamer.crawler.login.given import form_login
from gossamer.crawler.protocol import Job
from gossamer.errors import UsageError
from gossamer.fetch.tls import read_certificates
from gossamer.spec.fields import fields_of
from gossamer.spec.run_options import Pairs, RunOptions
from gossamer.store.folder import CERTIFICATES, NETWORK_FILE, CrawlFolder, write_atomically
from gossamer.store.layout import BUCKETS

if TYPE_CHECKING:
    from gossamer.crawler.scraping.planning import Scraping

_CONCURRENCY_PER_WORKER = 256


class RunSettings(RunOptions, frozen=True):
    @classmethod
    def take_from(cls, options: dict[str, Any]) -> "RunSettings":
        """Remove the run's options from a mixture, which leaves those of the spec."""
        taken = {name: options.pop(name) for name in cls.__struct_fields__ if name in options}
        return cls(**{name: value for name, value in taken.items() if value is not None})

    def __post_init__(self) -> None:
        for field in fields_of(RunOptions):
            value, least, most = (
                getattr(self, field.name),
                field.bounds.ge,
                BUCKETS if field.name == "shards" else math.inf,
            )
            if least is not None and value is not None and not (isinstance(value, int) and least <= value <= most):
                bounds = f"from {least} to {most}" if most < math.inf else f"of {least} or more"
                raise UsageError(f"{field.flags[-1]} must be a whole number {bounds}, not {value!r}.")

    @property
    def part_numbers(self) -> tuple[int, int] | None:
        if self.part is None:
            return None
        numbers = [int(text) if text.strip().isdecimal() else 0 for text in self.part.split("/")]
        if len(numbers) != 2 or not 1 <= numbers[0] <= numbers[1]:
            raise UsageError(f"--part {self.part} is not K/N with K from 1 to N. The first of four parts is 1/4.")
        return numbers[0], numbers[1]

    @property
    def scraper(self) -> "Scraping | None":
        return cast("Scraping | None", self.scraping)

    @property
    def secret_names(self) -> set[str]:
        names = {f"header:{name.lower()}" for name, _ in _pairs(self.header, "--header", "'Name: value'")}
        given = {"auth": self.auth, "cookies": self.cookies, "proxy": "@" in (self.proxy or "")}
        given |= dict.fromkeys(("login", "login-field"), bool(self.login or self.login_field))
        return names | {name for name, value in given.items() if value}

    def job(self, folder: CrawlFolder, shards: int, workers: int) -> Job:
        """What the shards need. The way to the network is kept from earlier runs unless it is given again."""
        earlier = folder.network() if folder.exists else {}
        stored_certificates = folder.path / CERTIFICATES
        ca_file = self.ca_file or (stored_certificates if folder.exists and stored_certificates.exists() else None)
        return Job(
            folder=str(folder.path.absolute()),
            run=os.urandom(6).hex(),
            concurrency=max(1, (self.concurrency or _CONCURRENCY_PER_WORKER * workers) // shards),
            shards_per_worker=math.ceil(shards / workers),
            retry_failed=self.retry_failed,
            ignore_dates=self.ignore_dates,
            public_only=self.public_only,
            cluster=self.cluster,
            proxy=earlier.get("proxy") if self.proxy is None else self.proxy or None,
            ca_file=os.fspath(ca_file) if ca_file else None,
            resolve=earlier.get("resolve", {}) | dict(_pairs(self.resolve, "--resolve", "HOST:IP")),
            headers=tuple(_pairs(self.header, "--header", "'Name: value'")),
            auth=":".join(self.auth) if isinstance(self.auth, tuple) else self.auth,
            cookies_file=os.fspath(self.cookies) if self.cookies else None,
            login=form_login(self.login, self.login_field),
        )

    def remember(self, folder: CrawlFolder, job: Job) -> None:
        if self.resolve or self.proxy is not None:
            proxy = None if "proxy" in self.secret_names else job.proxy
            folder.write_json(NETWORK_FILE, {"resolve": job.resolve, "proxy": proxy})
        if self.ca_file:
            found = read_certificates(self.ca_file)
            write_atomically(folder.path / CERTIFICATES, found.encode() if isinstance(found, str) else found)
        if self.warc_size:
            folder.amend_manifest(warc_size=self.warc_size)


def _pairs(given: Pairs, option: str, form: str) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return list(given.items())
    parts = [text.partition(":") for text in ([given] if isinstance(given, str) else given)]
    if not all(name.strip() and colon for name, colon, _ in parts):
        raise UsageError(f"{option} needs the form {form}.")
    return [(name.strip(), value.strip()) for name, _, value in parts]
