"""The commands of `gossamer`, as click holds them."""

import click

from gossamer.cli.main import gossamer


def commands(parent=None):
    """The context of each command and subcommand, in the order of the help."""
    parent = parent or click.Context(gossamer, info_name="gossamer")
    for name in parent.command.list_commands(parent):
        context = click.Context(parent.command.get_command(parent, name), parent, info_name=name)
        yield context
        if isinstance(context.command, click.Group):
            yield from commands(context)


def name_of(context):
    return context.command_path.removeprefix("gossamer ")


def options_of(context):
    """Without --debug and --help, which every command has."""
    return [each for each in context.command.params if isinstance(each, click.Option) and each.name != "debug"]


def usage_of(context):
    pieces = context.command.collect_usage_pieces(context)
    return " ".join([context.command_path, *(piece for piece in pieces if piece != "[OPTIONS]")])


def parse(arguments, parent=None):
    """Raise click's error if this is not a command line that gossamer accepts. Nothing is run."""
    parent = parent or click.Context(gossamer, info_name="gossamer")
    if not arguments or {"-h", "--help", "--version"} & {arguments[0]}:
        return
    name, command, rest = parent.command.resolve_command(parent, list(arguments))
    if isinstance(command, click.Group):
        parse(rest, click.Context(command, parent, info_name=name))
    elif "--help" not in rest:
        command.make_context(name, rest, parent)
