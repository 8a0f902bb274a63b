#!/usr/bin/env python3
"""Sets gossamer up in .venv, from the lock file, and runs it. Needs only Python 3.11 and pip.

python3 run.py demo          any gossamer command
python3 run.py test [ARGS]   the tests; ARGS go to pytest
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def ingredients() -> list[Path]:
    """The files whose change calls for a new installation: the requirements, and whatever is compiled."""
    import tomllib

    project = ROOT / "pyproject.toml"
    typed = tomllib.loads(project.read_text("utf-8"))["tool"]["hatch"]["build"]["targets"]["wheel"]["hooks"]["custom"]
    modules = [ROOT / "src" / f"{name.replace('.', '/')}.py" for name in typed["cython"]]
    native = [*(ROOT / "src").rglob("*.[ch]"), *(ROOT / "src").rglob("*.pxd")]
    return [project, ROOT / "requirements.lock", *modules, *sorted(native)]


def install(extras: str) -> None:
    recipe = b"".join(path.read_bytes() for path in ingredients())
    receipt, digest = ENVIRONMENT / f"installed{extras}", hashlib.sha256(recipe).hexdigest()
    if receipt.exists() and receipt.read_text() == digest:
        return
    print(f"Installing into {ENVIRONMENT}; this happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", "requirements.lock", "-e", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's messages above say why.")
    compileall.compile_dir(ROOT / "src", quiet=2)  # as pip does for the other packages
    receipt.write_text(digest)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("gossamer needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "-n", "4", "--dist", "worksteal", *arguments[1:]]
    else:
        install("")
        command = [str(PYTHON), "-P", "-m", "gossamer", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # so that signals reach the crawler itself


if __name__ == "__main__":
    main(sys.argv[1:])
