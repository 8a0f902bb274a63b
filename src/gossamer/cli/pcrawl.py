"""`pcrawl`."""

import sys
import time
from hashlib import sha1
from typing import Any

import click

from gossamer import Page
from gossamer.api.backlog import crawl_domain
from gossamer.api.crawling import seed_failures
from gossamer.api.places import temporary_folder
from gossamer.api.process import take_over_process
from gossamer.cli.options import POLITENESS, SectionedCommand, given, some_options
from gossamer.cli.output import say
from gossamer.cli.summary import say_failed_seeds
from gossamer.compat.pcrawler_files import where_it_stopped
from gossamer.output.documents import pcrawler_block


@click.command(cls=SectionedCommand)
@click.argument("domain")
@click.argument("seed")
@click.argument("count", metavar="N", type=click.IntRange(min=1))
@click.option("--resume", metavar="FILE", type=click.Path(), help="Earlier output: print the N pages after those.")
@some_options(f"{POLITENESS} --concurrency --include --exclude --strip-param")
def pcrawl(domain: str, seed: str, count: int, resume: str | None, **options: Any) -> int:
    """Crawl N pages from SEED, within DOMAIN and its subdomains, and print them in PCrawler's format."""
    typed, earlier = given((), options)[1], where_it_stopped(resume)
    quiet, number = typed.pop("quiet", False), earlier.last_number

    def print_block(page: Page) -> list[str]:
        nonlocal number
        number += 1
        digest = sha1(page.body).hexdigest()
        sys.stdout.write(
            pcrawler_block(number, len(page.body), time.time(), page.requested_url, page.url, digest, page.links)
        )
        sys.stdout.flush()
        return page.followed

    take_over_process()
    with temporary_folder() as folder:
        done = crawl_domain([seed], domain, print_block, earlier.visited, earlier.linked, folder, count, **typed)
        printed = number - earlier.last_number
        failures = seed_failures(done) if done and not printed and not earlier.visited else {}
    say_failed_seeds(failures)
    if printed < count and not quiet and not failures:
        say(f"Found only {printed:,} of {count:,} pages: no more links lead to one in {domain}.")
    return 1 if failures else 0
