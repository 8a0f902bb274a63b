"""`check`."""

import signal
import sys
from typing import Any

import click

from gossamer.api.checking import checking
from gossamer.api.process import take_over_process
from gossamer.api.reports import report_named
from gossamer.cli.audit import KINDS_HELP, present_audit
from gossamer.cli.options import POLITENESS, SectionedCommand, given, some_options
from gossamer.cli.output import listing_options, require_complete_option, workers_option
from gossamer.cli.progress import Progress
from gossamer.cli.reports import parameter_of
from gossamer.output import live_line
from gossamer.output.file_names import chosen_format

_AUDIT = report_named("audit")
_CRAWLING = (
    "--check-external --scope --allow --whitelist --include --exclude --strip-param --not-trap --not-wall "
    "--max-pages --max-depth --max-time --render"
)


@click.command(cls=SectionedCommand, params=list(map(parameter_of, _AUDIT.options())), epilog=KINDS_HELP)
@click.argument("target", metavar="FOLDER|URL", type=click.Path(readable=False))
@click.option(
    "--base-url", metavar="URL", help="The production address. Links to it are looked up in FOLDER or at URL."
)
@listing_options(_AUDIT.formats)
@workers_option
@require_complete_option
@some_options(f"{POLITENESS} {_CRAWLING}")
def check(target: str, format_: str | None, output: str | None, **options: Any) -> int:
    """Check a folder of HTML or Markdown, or a site, and keep nothing.

    It lists the broken kinds, and exits with 3 if there are any; --kind and --fail-on choose others. A folder is
    read as a static host would serve it. Links to other sites are checked only with --check-external.
    """
    format_, typed = chosen_format(format_, output, _AUDIT.suffixes), given((), options)[1]
    progress = Progress(quiet=(quiet := typed.pop("quiet", False)))
    _stop_as_on_ctrl_c()
    take_over_process()
    try:
        with checking(
            target, on_progress=progress.update, progress=None if quiet else progress.count, **typed
        ) as report:
            return present_audit(report, format_, output, quiet=quiet)
    finally:
        live_line.erase()


def _stop_as_on_ctrl_c() -> None:
    """A CI job that is cancelled must leave nothing either. While a crawl runs, SIGTERM is its to handle."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
