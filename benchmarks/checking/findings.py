"""What `check` and lychee find in the ten real sites' folders. nginx and html5lib judge where they differ."""

import json
import os
import re
import tempfile
from collections import Counter, defaultdict
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import html5lib
from checking._lychee import lychee_command, real_folders
from crawls import GOSSAMER, options
from measure import check, measure, table


@cache
def served(origin, path):
    """The status and body that nginx gives, after a redirect."""
    connection = HTTPConnection(urlsplit(origin).netloc)
    connection.request("GET", quote(path))
    response = connection.getresponse()
    status, body = response.status, response.read()
    connection.close()
    return served(origin, f"{path}/") if status == 301 else (status, body)


@cache
def names_in(origin, path):
    elements = html5lib.parse(served(origin, path)[1], namespaceHTMLElements=False).iter()
    return {name for each in elements for name in (each.get("id"), each.tag == "a" and each.get("name"))}


def works(origin, target):
    path, fragment = target
    if not path.startswith("/") or path.startswith("/../") or served(origin, path)[0] != 200:
        return False
    return not fragment or fragment in names_in(origin, path)


def target_of(url):
    """A path and a fragment, in one spelling."""
    address, _, fragment = re.sub("^file:", "file:/", url).partition("#")
    path = re.sub("/+", "/", unquote(address.partition("?")[0]).replace("\\", "/"))
    return path.removesuffix("index.html").rstrip("/") or "/", unquote(fragment)


def of_lychee(report, folder):
    for file, errors in json.loads(report.read_text())["error_map"].items():
        for error in errors:
            url = error["url"]
            if url == "error:":  # a link from the root, which it cannot resolve
                url = re.search('"(.*?)"', error["status"]["text"])[1]
            elif url.startswith(folder.parents[2].as_uri()):
                path, mark, fragment = url.removeprefix("file://").partition("#")
                url = f"/{os.path.relpath(path, folder)}{mark}{fragment}"
            yield os.path.relpath(file, folder), target_of(url)


def verdict_on(file, target, rows, origin):
    """What has become of one of lychee's errors, and the targets of the rows that say the same."""
    path, on_the_host = target[0], re.sub(r"^(/\.\.)+", "", target[0])
    if same := {target, (path, ""), (on_the_host, ""), (on_the_host, target[1])} & rows.keys():
        return "also found", same
    if mangled := {each for each, row in rows.items() if row["kind"] == "invalid_url" and each[0][-12:] in path}:
        return "also found", mangled
    canonicals = [row["detail"] for row in rows.values() if row["check"] == "broken_canonical"]
    if path.startswith("file:") and any(path.removeprefix("file:")[:40] in detail for detail in canonicals):
        return "as a canonical", set()
    return "in plain text" if file.endswith(".txt") else "works" if works(origin, target) else "missed", set()


def compare(name, folder, lychee, scratch):
    report, saved = scratch / "lychee.json", [scratch / "quick.jsonl", scratch / "long.jsonl"]
    theirs = measure([*lychee, "--format", "json", "--output", report, folder.path], exit_codes=(0, 2))
    ours = measure([GOSSAMER, "check", folder.path, "-o", saved[0]], exit_codes=(0, 3))
    measure([GOSSAMER, "check", folder.path, "--kind", "broken,broken_canonical", "-o", saved[1]], exit_codes=(0, 3))
    quick, long = ([json.loads(line) for line in file.read_text("utf-8").split("\n") if line] for file in saved)
    rows = defaultdict(dict)
    for row in long:
        rows[row["page"]][target_of(row["url"])] = row
    counts = Counter(dict.fromkeys(("also found", "as a canonical", "in plain text", "works", "missed"), 0))
    beyond = {(row["page"], target_of(row["url"])) for row in quick}
    for file, target in set(of_lychee(report, folder.path)):
        verdict, same = verdict_on(file, target, rows[file], folder.origin)
        counts[verdict] += 1
        beyond -= {(file, each) for each in same}
        if verdict == "missed":
            print("missed:", name, file, *target)
    wrong = [(file, target) for file, target in beyond if works(folder.origin, target)]
    for file, target in wrong:
        print("works:", name, file, *target)
    agrees = quick == [row for row in long if row["check"] != "broken_canonical"]
    cost = {"CPU s": ours.cpu, "MB": ours.peak("memory"), "lychee CPU s": theirs.cpu}
    return {"site": name, **counts, "beyond": len(beyond), "of which work": len(wrong), "as a crawl": agrees, **cost}


def main():
    given = options(__doc__, sites=("", "only these, with commas between"), lychee=("lychee", "the program"))
    chosen = {name: each for name, each in real_folders().items() if name in (given.sites or name).split(",")}
    with tempfile.TemporaryDirectory() as scratch:
        rows = [compare(*site, lychee_command(given.lychee), Path(scratch)) for site in chosen.items()]
    print("Pairs of a file and a target: first lychee's errors, then check's beyond those.")
    table(rows)
    check(
        {
            "check finds every broken link that lychee does": not any(row["missed"] for row in rows),
            "what it finds beyond those is broken": not any(row["of which work"] for row in rows),
            "the quick way gives the rows of a whole crawl": all(row["as a crawl"] for row in rows),
        }
    )


if __name__ == "__main__":
    main()
