"""Checks that the scan and the full parser agree on every page of the real sites, and counts those that fall back."""

import gzip
import re
import time
from pathlib import Path

from crawls import REALWEB, options, real_seeds
from measure import MB, check, table
from scans import compare

from gossamer.web.parsing import build_tree, scan_markup


def sets_of_pages(further):
    real_seeds()
    for root, name in re.findall(r"root (\S+); } # (\w+)", (REALWEB / "nginx.conf").read_text()):
        yield name, sorted(path for path in Path(root).rglob("*.html") if path.is_file())
    if further:
        yield Path(further).name, sorted(Path(further).rglob("*.html*"))


def timed(read, body):
    started = time.process_time()
    read(body, "text/html")
    return time.process_time() - started


def main():
    given = options(__doc__, pages=("", "a further folder of .html or .html.gz files"), every=(1, "take one page in N"))
    rows = []
    for name, paths in sets_of_pages(given.pages):
        paths, scanned, differ, size, scanning, parsing = paths[:: given.every], 0, 0, 0, 0.0, 0.0
        for path in paths:
            body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            size += len(body)
            scanning, parsing = scanning + timed(scan_markup, body), parsing + timed(build_tree, body)
            try:
                scanned += compare(body)
            except AssertionError as error:
                print(f"{path}: {str(error)[:300]}", flush=True)
                differ += 1
        row = {"site": name, "pages": len(paths), "differ": differ, "fall back": len(paths) - scanned - differ}
        rows.append(row | {"scan MB/s": size / MB / scanning, "parse MB/s": size / MB / parsing})
    table(rows)
    check({"the scan and the parser agree on every page": not any(row["differ"] for row in rows)})


if __name__ == "__main__":
    main()
