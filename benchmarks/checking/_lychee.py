"""lychee, and the folders of the sites that `realweb` serves."""

import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from crawls import REALWEB, real_seeds


class Folder(NamedTuple):
    path: Path
    origin: str  # at which nginx serves it


def real_folders():
    real_seeds()
    servers = re.findall(r"listen (\S+); root (\S+); } # (\w+)", (REALWEB / "nginx.conf").read_text())
    return {name: Folder(Path(root), f"http://{address}") for address, root, name in servers}


def lychee_command(program):
    if not shutil.which(program):
        sys.exit(f"There is no {program}. conda-forge has it; --lychee names where it is.")
    return [program, "--offline", "--include-fragments"]
