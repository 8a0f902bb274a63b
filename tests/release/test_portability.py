"""What gets imported: nothing that Windows lacks, and nothing heavy before it is needed."""

import ast
import subprocess
import sys

import pytest
from support import ROOT

from gossamer.testing import SyntheticWeb

POSIX_ONLY = {"curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "termios", "tty", "uvloop"}
HEAVY = {"chardet", "cloudpickle", "dask", "distributed", "fastapi", "fsspec", "icu4py", "jinja2", "loky", "lxml"}
HEAVY |= {"networkx", "numpy", "onnxruntime", "playwright", "pyarrow", "pydantic", "pyoxigraph", "regex", "requests"}
HEAVY |= {"scipy", "sqlalchemy", "tokenizers", "trafilatura", "uvicorn"}
ELSEWHERE_ONLY = "if sys.platform == 'win32':\n    return"
SOURCES = sorted((ROOT / "src").rglob("*.py"))


def unguarded_imports(node):
    """POSIX-only modules imported outside a test of the platform, or a `try` or `suppress` of ImportError."""
    match node:
        case ast.Import(names=names):
            yield from POSIX_ONLY & {alias.name.partition(".")[0] for alias in names}
        case ast.ImportFrom(module=module) if module in POSIX_ONLY:
            yield module
        case ast.If(test=test) if "sys.platform" in ast.unparse(test) or "os.name" in ast.unparse(test):
            pass
        case ast.Try(handlers=guards) | ast.With(items=guards) if "ImportError" in "".join(map(ast.unparse, guards)):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.If) and ast.unparse(child).startswith(ELSEWHERE_ONLY):
                    break
                yield from unguarded_imports(child)


def test_nothing_posix_only_is_imported_unguarded():
    assert list(unguarded_imports(ast.parse("def lock():\n    import fcntl"))) == ["fcntl"]
    found = {str(file): list(unguarded_imports(ast.parse(file.read_bytes()))) for file in SOURCES}
    assert {file: modules for file, modules in found.items() if modules} == {}


def test_nothing_forks():
    """Workers are fresh interpreters, as on Windows and macOS."""
    forks = (
        "os.fork",
        "preexec_fn",
        '"fork',
        "ProcessPoolExecutor()",
        "multiprocessing.Process(",
        "multiprocessing.Pool(",
    )
    assert [(file.name, text) for file in SOURCES for text in forks if text in file.read_text("utf-8")] == []


def imported_by(*arguments):
    """The packages that a command and its workers import."""
    command = [sys.executable, "-m", "gossamer", *map(str, arguments)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPROFILEIMPORTTIME", "1")
        lines = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr.splitlines()
    packages = {line.split("|")[-1].strip().partition(".")[0] for line in lines if line.startswith("import time:")}
    assert "click" in packages
    return packages


def test_help_imports_nothing_of_the_crawler():
    assert not imported_by("--help") & (HEAVY | {"asyncio", "sqlite3", "ssl", "turbohtml"})


def test_a_plain_crawl_and_its_status_import_nothing_heavy(tmp_path):
    with SyntheticWeb(hosts=2, pages=5) as web:
        assert not imported_by("crawl", *web.seeds, "-o", tmp_path, "--delay", 0, "--shards", 2) & HEAVY
    assert not imported_by("status", tmp_path) & (HEAVY | {"turbohtml"})
