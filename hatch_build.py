"""Compiles the hot path into the wheel. Where that fails the wheel is pure Python, which gives the same results."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FLAGS = [] if os.name == "nt" else ["-O3", "-g0", "-fvisibility=hidden"]


class Compile(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        source, built = Path(self.root, "src"), Path(self._scratch.name, "built")
        if version == "editable":  # an old build would hide the source
            for old in [*source.rglob("*.so"), *source.rglob("*.pyd")]:
                old.unlink()
        try:
            self._compile(source, built)
        except (Exception, SystemExit) as error:
            self.app.display_warning(f"gossamer could not be compiled, and will run as pure Python: {error}")
            return
        if version == "editable":
            shutil.copytree(built, source, dirs_exist_ok=True)
            return
        files = {str(path): path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file()}
        build_data["force_include"] |= files
        build_data |= {"pure_python": False, "infer_tag": True}

    def _compile(self, source: Path, built: Path) -> None:
        from Cython.Build import cythonize
        from setuptools import Distribution, Extension

        def extension(name: str, file: Path) -> Extension:
            return Extension(name, [str(file)], extra_compile_args=FLAGS)

        typed = [extension(name, source / f"{name.replace('.', '/')}.py") for name in self.config["cython"]]
        scan = extension("gossamer.web.scan._tags", source / "gossamer/web/scan/_tags.c")
        modules = [scan, *cythonize(typed, build_dir=self._scratch.name, force=True, quiet=True)]
        command = Distribution({"ext_modules": modules}).get_command_obj("build_ext")
        command.build_lib, command.build_temp, command.parallel = str(built), self._scratch.name, True
        command.ensure_finalized()
        command.run()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
