"""`serve`."""

import click

from gossamer.cli.output import say


@click.command()
@click.argument("root", default=".", type=click.Path())
@click.option("--port", metavar="P", type=click.IntRange(0, 65535), default=8765, help="Default: 8765; 0 picks one.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Where to listen. Default: 127.0.0.1.")
@click.option("--allow-host", metavar="NAME", multiple=True, help="A further name that the server is reached by.")
@click.option("--allow-private", is_flag=True, help="Crawl private addresses although others can reach the server.")
@click.option("--open", "open_browser", is_flag=True, help="Open the cockpit in the browser.")
def serve(
    root: str, port: int, host: str, allow_host: tuple[str, ...], allow_private: bool, open_browser: bool
) -> None:
    """Start the cockpit and the HTTP service.

    ROOT is a folder of crawls (default: this one), one crawl's folder, or the URL of a cluster's crawl. The token
    is GOSSAMER_TOKEN; without that, one is made and printed. Crawls go on when the server stops.
    """
    from gossamer.cockpit.server import Server

    server = Server(root, host, port, allow_host, allow_private=allow_private)
    say(f"Serving {server.workspace.location}")
    if server.exposed:
        say("Other machines can reach this server. It speaks plain HTTP, so put it behind a proxy with TLS.")
    if server.workspace.public_only:
        say("Its crawls fetch public addresses only; --allow-private lifts that.")
    say("Open this link" + (":" if server.made_token else ", and sign in with GOSSAMER_TOKEN:"))
    click.echo(server.login_link if server.made_token else server.address)
    say("Ctrl-C stops the server. Crawls go on without it.")
    if open_browser:
        click.launch(server.login_link)
    server.run()
