"""`replay`."""

import click

import gossamer
from gossamer.cli.output import folder_argument, round_option, say


@click.command()
@folder_argument
@click.option("--port", metavar="P", type=click.IntRange(0, 65535), default=0, help="Default: a free one.")
@click.option("--open", "open_browser", is_flag=True, help="Open the list of pages in the browser.")
@round_option
def replay(folder: str, port: int, open_browser: bool, round: int | None) -> None:
    """Show a crawl's pages in the browser as they were captured, straight from the archive.

    Their scripts run, but can reach only the archive. The server listens on 127.0.0.1.
    """
    with gossamer.open(folder, round=round).replay(port=port) as served:
        say(*served.notes, fg="yellow")
        say(f"Replaying {folder}. Open this link:")
        click.echo(served.url)
        say("Ctrl-C stops the server.")
        if open_browser:
            click.launch(served.url)
        served.wait()
