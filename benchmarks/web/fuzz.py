"""Builds the compiled code with AddressSanitizer and UBSan, and feeds it tag soup and mangled pages. Needs gcc."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from crawls import REALWEB, options
from measure import check

ROOT = Path(__file__).resolve().parents[2]
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"


def mangled(chance, pages):
    from scans import tag_soup

    page = chance.choice(pages).read_bytes()
    start = chance.choice((0, chance.randrange(len(page) + 1)))
    body = bytearray(page[start : start + chance.randrange(1, 4000)])
    for _ in range(chance.randrange(6)):
        at = chance.randrange(len(body) + 1)
        piece = chance.choice(
            (b"", chance.randbytes(2), tag_soup(chance), tag_soup(chance)[:12] * chance.randrange(300))
        )
        body[at : at + chance.randrange(20)] = piece
    return bytes(body)


def fuzz(seconds, seed):
    from scans import CONTENT_TYPES, URL, compare, tag_soup

    from gossamer.frontier.seen import Seen
    from gossamer.page.excerpt import excerpt_of
    from gossamer.web.parsing import scan_markup

    pages = [path for path in sorted(REALWEB.rglob("*.html"))[::50] if path.is_file()]
    chance, seen, inputs, scanned, differing = random.Random(seed), Seen(), 0, 0, 0
    while time.process_time() < seconds:
        body = mangled(chance, pages) if pages and inputs % 4 == 0 else tag_soup(chance)
        content_type = chance.choice(CONTENT_TYPES)
        inputs += 1
        try:
            if compare(body, content_type):
                scanned += 1
                links = excerpt_of(scan_markup(body, content_type), URL).mentions().links
                for place in seen.ids(links, 1, 1, ())[1]:
                    seen.remember(links[place], (inputs, 1, 1, False))
        except AssertionError:
            print(f"They differ on {body!r} as {content_type}", flush=True)
            differing += 1
    print(f"{inputs:,} inputs, of which {scanned:,} were scanned and compared with the tree")
    check({"no sanitizer stopped it, and the scan and the parser agreed": scanned and not differing})


def main():
    given = options(__doc__, seconds=(600, "of CPU time"), seed=(0, "for the inputs"))
    if "libasan" in os.environ.get("LD_PRELOAD", ""):
        return fuzz(given.seconds, given.seed)
    with tempfile.TemporaryDirectory() as scratch:
        flags = {"CC": shutil.which("gcc"), "CFLAGS": SANITIZERS, "LDFLAGS": SANITIZERS}
        build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, ROOT]
        subprocess.run(build, env=os.environ | flags, check=True)
        zipfile.ZipFile(next(Path(scratch).glob("*.whl"))).extractall(scratch)
        built = [path.read_bytes() for path in Path(scratch).rglob("*.so")]
        if not built or not all(b"__asan_" in each and b"__ubsan_" in each for each in built):
            sys.exit("The build has no sanitizers.")
        library = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
        sanitized = {"LD_PRELOAD": library, "ASAN_OPTIONS": "detect_leaks=0", "PYTHONMALLOC": "malloc"}
        command = [sys.executable, ROOT / "benchmarks", "web/fuzz", *sys.argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | sanitized | {"PYTHONPATH": scratch}))


if __name__ == "__main__":
    main()
