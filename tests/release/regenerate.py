"""Rewrites what is made from the code: docs/commands.md and tests/release/public_surface.txt. Read the diff."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    sys.path.append(str(HERE.parent / "helpers"))
    from command_reference import command_reference
    from public_surface import public_surface

    (HERE.parents[1] / "docs/commands.md").write_text(command_reference(), "utf-8", newline="\n")
    (HERE / "public_surface.txt").write_text(public_surface(), "utf-8", newline="\n")
