"""`read`."""

from functools import partial
from typing import Any

import click

import gossamer
from gossamer.api.process import take_over_process
from gossamer.cli.options import FETCHING, SectionedCommand, given, some_options
from gossamer.cli.output import output_option, say
from gossamer.output.file_names import check_suffix
from gossamer.output.files import write_text

_MODES = ("never", "auto", "always")


class ReadCommand(SectionedCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--render` may go without its mode, also before the URL."""
        pairs = zip(args, [*args[1:], ""], strict=False)
        spelled_out = [
            f"{word}=always" if word == "--render" and after not in _MODES else word for word, after in pairs
        ]
        return super().parse_args(ctx, spelled_out)


@click.command(cls=ReadCommand)
@click.argument("source", metavar="URL|FILE", type=click.Path(readable=False))
@click.option("--select", multiple=True, metavar="SELECTOR", help="The text is all that this CSS selector matches.")
@click.option("--drop", multiple=True, metavar="SELECTOR", help="Leave out what this CSS selector matches.")
@click.option("--render", type=click.Choice(_MODES), help="Run the page in a browser. Alone, it means always.")
@click.option("--max-bytes", metavar="SIZE", help="Refuse a longer body. Default: 100MB.")
@output_option
@some_options(f"{FETCHING} --whitelist --wait-for --click --max-scrolls --render-post")
def read(source: str, output: str | None, **options: Any) -> None:
    """Print one page or document as Markdown, after YAML front matter.

    It may be HTML, PDF, DOCX, Markdown or plain text; - is stdin. Nothing is stored.
    """
    check_suffix(output or "", ("md", "txt"))
    take_over_process()
    write_text([gossamer.read(source, on_notice=partial(say, fg="yellow"), **given((), options)[1])], output)
