"""What is public changes only on purpose, and the references keep up with it."""

import re
from pathlib import Path

import pytest
from command_tree import commands, options_of
from public_surface import public_surface
from regenerate import references
from support import ROOT

PINNED = Path(__file__).with_name("public_surface.txt").read_text("utf-8")
REMEDY = "If the change is meant, run: python tests/release/regenerate.py"


def test_the_public_surface_is_as_pinned():
    now, pinned = set(public_surface().splitlines()), set(PINNED.splitlines())
    assert not sorted(pinned - now), f"These are gone or changed, which breaks users' scripts. {REMEDY}"
    assert not sorted(now - pinned), f"These are new, and would be promised for ever. {REMEDY}"


def only_gained_keywords(released, now):
    """Whether a signature is as it was, but for further keywords with defaults, and perhaps its first default."""
    (head, _, before), (same_head, star, after) = (text.removesuffix(")").partition("*, ") for text in (released, now))
    before, after = (set(text.split(", ")) - {""} for text in (before, after))
    is_same_head = head.removesuffix(", ") == same_head.removesuffix(", ").removesuffix("=None" * ("=" not in head))
    return bool(star) and is_same_head and before < after and all("=" in each for each in after - before)


def only_made_optional(released, now):
    """Whether a command's last argument may now be left out."""
    command, _, last = released.rpartition(" ")
    return now == f"{command} [{last}]"


def only_gained_choices(released, now):
    return "|" in released.rpartition(" ")[2] and now.startswith(f"{released}|")


def only_gained_parameters(released, now):
    """Whether a route still takes all that it did."""
    (route, _, before), (same_route, mark, after) = released.partition(" ?"), now.partition(" ?")
    return bool(mark) and route == same_route and set(before.split(", ")) - {""} < set(after.split(", "))


@pytest.mark.parametrize("version", [1, 2])
def test_nothing_that_was_released_is_gone(version):
    released = (ROOT / f"tests/release/fixtures/surface-v{version}.txt").read_text("utf-8").splitlines()[1:]
    pinned = set(PINNED.splitlines())
    grown = (only_gained_keywords, only_gained_choices, only_made_optional, only_gained_parameters)
    assert not [line for line in set(released) - pinned if not any(has(line, now) for now in pinned for has in grown)]


@pytest.mark.parametrize("page", references(), ids=lambda page: page.name)
def test_the_generated_reference_is_current(page):
    assert page.read_text("utf-8") == references()[page](), REMEDY


def test_every_command_and_option_has_help():
    for context in commands():
        assert context.command.help, context.command_path
        assert not [option.name for option in options_of(context) if not option.help], context.command_path


def test_the_python_reference_names_everything_that_is_public():
    reference = (ROOT / "docs/python.md").read_text("utf-8") + (ROOT / "docs/testing.md").read_text("utf-8")
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", reference))))
    lines = PINNED.partition("## Python\n")[2].partition("\n\n")[0].splitlines()
    names = {re.match(r"(?:\(keyword\) .*?\(|\(result\) )?([\w.]+)", line)[1] for line in lines}
    assert not sorted(name for name in names if name.split(".")[-1] not in words and not name.endswith("__"))
