"""Runs one benchmark: python benchmarks NAME [OPTIONS]. With no name, lists them."""

import ast
import runpy
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCRIPTS = [HERE / "compare.py", *sorted(path for path in HERE.glob("*/[!_]*.py") if path.parent.name != "rivals")]
BENCHMARKS = {path.relative_to(HERE).with_suffix("").as_posix(): path for path in SCRIPTS}

if sys.argv[1:] in ([], ["--help"]):
    for name, path in BENCHMARKS.items():
        print(f"{name:23} {ast.get_docstring(ast.parse(path.read_bytes())).splitlines()[0]}")
elif (name := sys.argv.pop(1)) in BENCHMARKS:
    # Some borrow the tests' sites and servers.
    sys.path += [str(HERE.parent / "tests" / folder) for folder in ("helpers", "archive", "cluster")]
    runpy.run_path(str(BENCHMARKS[name]), run_name="__main__")
else:
    sys.exit(f"There is no benchmark called {name}. List them with: python benchmarks")
