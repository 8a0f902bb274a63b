"""How each kind of storage gives a whole file its name in one step, so that nobody reads a part of it."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from gossamer.moving import move
from gossamer.store.folder import sync_directory

CHUNK = 1 << 23

# Given a path, the content, and whether to replace a file of that name. If not, such a file raises an OSError.
Place = Callable[[str, IO[bytes], bool], None]


def way_to_place(filesystem: Any) -> tuple[Place, bool]:
    """Also whether it can be trusted not to replace a file."""
    from fsspec import AbstractFileSystem

    protocols = {filesystem.protocol} if isinstance(filesystem.protocol, str) else set(filesystem.protocol)
    if "file" in protocols:
        return _in_folder, True
    if protocols & {"hdfs", "webhdfs"}:
        return partial(_by_renaming if "webhdfs" in protocols else _through_libhdfs, filesystem), True
    # fsspec's fallback looks first and writes second: that would pass a probe, and lose a race.
    is_native = filesystem.async_impl or type(filesystem).pipe_file is not AbstractFileSystem.pipe_file
    return partial(_as_object, filesystem), bool(is_native)


def _draft_of(path: str) -> str:
    """It tells what it was for, so that one which is left behind can be swept away."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/.{name}.draft-{os.urandom(8).hex()}"


def _in_folder(path: str, content: IO[bytes], replace: bool) -> None:
    draft = Path(_draft_of(path))
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file, CHUNK)
            file.flush()
            os.fsync(file.fileno())
        (move if replace else os.link)(draft, Path(path))
    finally:
        draft.unlink(missing_ok=True)
    sync_directory(draft.parent)


def _by_renaming(filesystem: Any, path: str, content: IO[bytes], replace: bool) -> None:
    filesystem.pipe_file(draft := _draft_of(path), content)
    try:
        filesystem.mv(draft, path, replace=replace)
    except FileExistsError:
        if not replace:
            filesystem.rm_file(draft)
            raise
        filesystem.rm_file(path)  # a gateway, which does not know how to replace
        filesystem.mv(draft, path)


def _through_libhdfs(filesystem: Any, path: str, content: IO[bytes], replace: bool) -> None:
    _as_object(filesystem, target := path if replace else _draft_of(path), content, replace=True)
    if not replace:
        try:
            filesystem.mv(target, path)
        finally:
            with suppress(FileNotFoundError):
                filesystem.rm(target)


def _as_object(filesystem: Any, path: str, content: IO[bytes], replace: bool) -> None:
    start = content.read(CHUNK if replace else -1)
    if not replace or len(start) < CHUNK:
        filesystem.pipe_file(path, start, **({} if replace else {"mode": "create"}))
    else:
        with filesystem.open(path, "wb") as target:
            target.write(start)
            shutil.copyfileobj(content, target, CHUNK)
