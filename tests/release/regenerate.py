"""Rewrites what is made from the code: the manual's reference pages and public_surface.txt. Read the diff."""

import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"


def references():
    """Each NAME_reference.py here has PAGE, a path under docs, and a function of the module's name that writes it."""
    modules = [import_module(file.stem) for file in sorted(HERE.glob("*_reference.py"))]
    return {DOCS / module.PAGE: getattr(module, module.__name__) for module in modules}


if __name__ == "__main__":
    sys.path.append(str(HERE.parent / "helpers"))
    from public_surface import public_surface

    for path, text in {**references(), HERE / "public_surface.txt": public_surface}.items():
        path.write_text(text(), "utf-8", newline="\n")
