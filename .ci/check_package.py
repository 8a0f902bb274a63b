"""Builds the wheel, installs it in a clean environment outside the checkout, and uses it as a new user would.

python .ci/check_package.py           the wheel, with a compiler and without
python .ci/check_package.py --full    also `pip install` from a git URL (of HEAD), and each extra alone
"""

import argparse
import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import tomllib
import urllib.request
import venv
import zipfile
from contextlib import suppress
from pathlib import Path

from gossamer.cli.main import commands
from gossamer.testing import SyntheticWeb

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"
PAGES = 24

# A command, and something that it must print.
REPORTS = [
    ("status out --json", f'"pages": {PAGES}'),
    ("pages out --facts", '"internal_links"'),
    ("hosts out", "127.1.0.2"),
    ("why out {seed}", "fetched"),
    ("show out {seed}", "<title>"),
    ("graph out", "\thttp://"),
    ("graph out --format graphml --anchors", "<edge "),
    ("graph out --format dot", "->"),
    ("graph out --format svg", "<circle"),
    ("graph out --format pcrawler", "{seed}"),
    ("graph out --entities --format graphml", "undirected"),
    ("entities gossamer-demo Assam", '"passages"'),
    ("rank out --top 1", '"pagerank"'),
    ("analyse out --workers 2", "audit"),
    ("audit gossamer-demo --format html", "/teas/tisanes"),
    ("audit gossamer-demo --format junit", "<failure"),
    ("corpus out --language en", '"language": "en"'),
    ("read {seed}", "title: "),
    ("corpus out -o corpus.md", "Kept"),
    ("read corpus.md", "title: "),  # as a document, whose reader loads the libraries of every type
    ("extract out --each a --css text=:scope --css n:number=:scope --locale de", '"text"'),
    ("extract out --css title=title --xpath links=count(//a)", '"links"'),
    ("words out --stop-words --top 1", '"count"'),
    ("search gossamer-demo tea", '"snippet"'),
    ("search gossamer-demo tea --passages --format jsonl", '"headings"'),
    ("corpus out --chunks 50 --since 0 --format jsonl", '"added"'),
    ("scrape titles.py {seed} -o scraped --delay 0", "Items"),
    ("items scraped --format csv", "title"),
    ("items scraped -o items.xlsx", "1 item"),
    ("posts out --format csv", "source,keyword"),
    ("campaigns", '"out"'),
    ("report out -o -", "<svg"),
    ("export out out.wacz", "out.wacz"),
    ("export out out.warc.gz", "out.warc.gz"),
    ("export out copy --mirror", "other files to copy"),
    ("export out out.ttl", "out.ttl"),
    ("export out sitemap.xml", "sitemap.xml"),
    ("export out llms.txt", "llms.txt"),
    ("verify out", "records"),
    ("import out.warc.gz -o imported", str(PAGES)),
    ("recrawl out -o again", str(PAGES)),
    ("diff out again", "unchanged"),
    ("refresh again", "Round 2"),
    ("diff again --format html", "unchanged"),
    ("history again {seed}", '"round": 2'),
    ("spec convert out --to turtle", "gs:CrawlSpecification"),
    ("discover --crawl {seed} --delay 0", "{seed}"),
]

# Run on a terminal, in this order. Those marked True work long enough on LARGE_PAGES pages that they must show a bar.
LARGE_PAGES = 4000
ON_A_TERMINAL = [
    ("crawl {seed} -o large --delay 0 --max-pages 2000", True),
    ("steer large --max-pages 9000", False),
    ("resume large", True),
    ("audit large", True),
    ("words large --top 5", True),
    ("corpus large", True),
    ("report large -o large.html", True),
    ("extract large --css title=title", False),
    ("search large tea", False),
    ("entities large --top 5", True),
    ("analyse large index", False),
    ("pages large --facts", False),
    ("graph large --anchors -o large.graphml", False),
    ("rank large --top 3", False),
    ("export large sitemap-large.xml", False),
    ("status large", False),
    ("hosts large", False),
    ("shapes large", False),
    ("why large {seed}", False),
    ("show large {seed}", False),
    ("posts large", False),
    ("campaigns", False),
    ("verify large", False),
    ("recrawl large -o large-again", True),
    ("diff large large-again", False),
    ("refresh large-again --budget 300", False),
    ("history large-again {seed}", False),
    ("merge large -o large-copy", False),
    ("import out.warc.gz -o imported-again", False),
    ("discover --crawl {seed} --delay 0", False),
    ("read {seed}", False),
    ("scrape titles.py {seed} -o scraped-large --delay 0", False),
    ("items scraped-large", False),
    ("shell scraped-large", False),
    ("pcrawl 127.0.0.1 {seed} 3 --delay 0", False),
    ("spec check large", False),
    ("demo", False),
    ("serve --port 0", False),
    ("mcp .", False),
    ("replay out", False),
    ("check copy", False),
]

# For each extra, a command or a line of Python that needs it and nothing else.
NEEDS = {
    "cluster": "analyse out facts --cluster local --workers 1",
    "graph": "import gossamer; assert gossamer.open('out').graph().to_networkx()",
    "mcp": "mcp .",
    "parquet": "export out tables/",
    "remote": "GOSSAMER_CRAWLSPEC_CLASS=fsspec GOSSAMER_CRAWLSPEC_LOCATION=memory://specs spec put out",
    "render": "crawl {seed} -o rendered --render always --max-pages 1 --delay 0",
    "semantic": "GOSSAMER_MODEL=Xenova/all-MiniLM-L6-v2 crawl {seed} -o topic --topic tea --max-pages 1",
    "sql": "export out out.sqlite",
}


def check(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {complaint}")


def step(text: str) -> None:
    print(f"{time.strftime('%X')} {text}", flush=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Installation:
    """An environment, and an empty folder to work in, that know nothing of the checkout."""

    def __init__(self, place: Path) -> None:
        venv.create(place / "venv", with_pip=True)
        self.programs = place / "venv" / ("Scripts" if os.name == "nt" else "bin")
        self.work = place / "work"
        self.work.mkdir()
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
        self.environment = kept | {"GOSSAMER_MODEL": "none", "GOSSAMER_TOKEN": os.urandom(16).hex()}
        self.environment |= {f"XDG_{kind}_HOME": str(place / kind.lower()) for kind in ("CONFIG", "DATA")}

    def run(self, program: str, *arguments: object, code: int = 0, **variables: str) -> str:
        command = [str(self.programs / program), *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.work, env=self.environment | variables, input="", capture_output=True, encoding="utf-8",
            timeout=900,
        )  # fmt: skip
        output = done.stdout + done.stderr
        check(done.returncode == code, f"{' '.join(command)} exited with {done.returncode}:\n{output[-3000:]}")
        return output

    def on_terminal(self, line: str) -> str:
        """What a command shows on a pseudo-terminal. A server or a prompt is left as a person would leave it."""
        screen, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = [self.programs / "gossamer", *line.split()]
        shown, serving = b"", False
        with subprocess.Popen(command, cwd=self.work, env=self.environment, **streams) as process:
            os.close(terminal)
            with open(screen, "rb", buffering=0) as reading, suppress(OSError):  # Linux ends a terminal with EIO
                while piece := reading.read(1 << 16):
                    shown += piece
                    if not serving and (serving := b"Ctrl-C stops the server" in shown[-2000:]):
                        process.send_signal(signal.SIGINT)
                    if shown.endswith(b">>> "):
                        os.write(screen, b"\x04")
        text = shown.decode()
        check(process.returncode in ((0, 130) if serving else (0,)), f"`{line}` failed on a terminal:\n{text[-3000:]}")
        return text

    def start(self, program: str, *arguments: object) -> subprocess.Popen[bytes]:
        command = [self.programs / program, *map(str, arguments)]
        with (self.work.parent / "servers.log").open("ab") as log:
            return subprocess.Popen(command, cwd=self.work, env=self.environment, stdout=log, stderr=log)

    def install(self, requirement: object) -> None:
        self.run("pip", "install", "--no-compile", *(["-c", LOCK] if LOCK.exists() else []), requirement)
        self.run("pip", "check")

    def use(self, line: str, *, fails: bool = False) -> str:
        if line.startswith("import gossamer"):
            return self.run("python", "-c", line, code=1 if fails else 0)
        words = line.split()
        variables = dict(word.split("=", 1) for word in words if word.startswith("GOSSAMER_"))
        return self.run("gossamer", *words[len(variables) :], code=2 if fails else 0, **variables)

    def crawl(self, web: SyntheticWeb) -> None:
        self.run("gossamer", "crawl", *web.seeds, "-o", "out", "--delay", "0", "--workers", "2")
        found = {json.loads(line)["url"] for line in self.use("pages out").splitlines() if line.startswith("{")}
        check(found == set(web.page_urls()), f"the crawl found {len(found)} of {PAGES} pages")


def build_wheel(installed: Installation, into: Path, *, compiled: bool) -> Path:
    installed.run("pip", "wheel", "--no-deps", "-w", into, ROOT, **({} if compiled else {"CC": "no-such-compiler"}))
    [wheel] = into.glob("*.whl")
    check(wheel.name.endswith("-none-any.whl") != compiled, f"{wheel.name} should {'not ' * compiled}be pure Python")
    check_contents(wheel)
    return wheel


def check_contents(wheel: Path) -> None:
    source = ROOT / "src"
    files = {path.relative_to(source).as_posix() for path in (source / "gossamer").rglob("*") if path.is_file()}
    wanted = {name for name in files if "__pycache__" not in name and not name.endswith(".so")} | {"gossamer/py.typed"}
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name and not name.endswith(".so")}
    check(shipped == wanted, f"the wheel lacks {sorted(wanted - shipped)} and adds {sorted(shipped - wanted)}")


def check_commands(installed: Installation, web: SyntheticWeb) -> None:
    home = installed.run("python", "-c", "import gossamer; print(gossamer.__file__)").strip()
    check(Path(home).resolve().is_relative_to(installed.programs.parent.resolve()), f"gossamer came from {home}")
    check("/teas/tisanes" in installed.use("demo"), "the demo did not show its broken link")
    installed.crawl(web)
    (installed.work / "titles.py").write_text("def parse(page):\n    yield {'title': page.title}\n")
    for line, expected in REPORTS:
        output = installed.use(line.format(seed=web.seeds[0]))
        check(expected.format(seed=web.seeds[0]) in output, f"`{line}` did not print {expected}:\n{output[-1000:]}")


def check_terminal(installed: Installation) -> None:
    absent = {name for section in commands().values() for name in section} - {
        line.split()[0] for line, _ in ON_A_TERMINAL
    }
    check(not absent, f"ON_A_TERMINAL must have a line for {sorted(absent)}")
    with SyntheticWeb(hosts=1, pages=LARGE_PAGES, process=True) as web:
        for line, has_bar in ON_A_TERMINAL:
            if has_bar:  # so that no earlier command has done its work
                shutil.rmtree(installed.work / "large/derived", ignore_errors=True)
            shown = installed.on_terminal(line.format(seed=web.seeds[0]))
            check("░" in shown or not has_bar, f"`{line}` showed no progress:\n{shown[-1000:]}")


def await_port(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while True:
        check(server.poll() is None and time.monotonic() < deadline, f"{server.args} did not start")
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            time.sleep(0.1)


def check_cockpit(installed: Installation) -> None:
    port = free_port()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.addheaders = [("Authorization", f"Bearer {installed.environment['GOSSAMER_TOKEN']}")]
    static = ROOT / "src/gossamer/cockpit/static"
    expected = {
        "/": "gossamer-demo",
        "/crawls/out": "</html>",
        "/api/crawls/out": '"finished"',
        "/api/crawls/out/pages": '"sha1"',
        "/metrics": "gossamer_",
        "/openapi.json": "/api/specs",
    } | {f"/static/{file.name}": "" for file in static.iterdir()}
    server = installed.start("gossamer", "serve", "--port", port)
    try:
        await_port(port, server)
        for path, text in expected.items():
            with opener.open(f"http://127.0.0.1:{port}{path}", timeout=60) as answer:
                check(text.encode() in answer.read(), f"the cockpit's {path} lacks {text}")
    finally:
        server.terminate()
        server.wait()


def check_missing_extras(installed: Installation, web: SyntheticWeb) -> None:
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    check(extras.keys() - {"dev"} == NEEDS.keys(), f"NEEDS must have a line for each of {sorted(extras)} but dev")
    for extra, line in NEEDS.items():
        output = installed.use(line.format(seed=web.seeds[0]), fails=True)
        last = output.splitlines()[-1]
        check("pip install" in last and f"[{extra}]" in last, f"`{line}` does not say what to install:\n{output}")


def check_pure(installed: Installation, wheel: Path) -> None:
    def answers(build: str, seed: str) -> list[list[str]]:
        check(f"({build}" in installed.use("--version"), f"--version does not say {build}")
        installed.use(f"crawl {seed} -o {build}/out --delay 0 --preset audit")
        lines = ["graph {}", "audit {} --format csv", "corpus {} --format txt"]
        return [
            sorted(installed.use(line.format(f"{build}/out")).replace(f"{build}/", "").splitlines()) for line in lines
        ]

    with SyntheticWeb(hosts=1, pages=60) as web:
        expected = answers("compiled", web.seeds[0])
        installed.run("pip", "install", "--no-compile", "--no-deps", "--force-reinstall", wheel)
        check(answers("pure", web.seeds[0]) == expected, "the two builds give different answers")


def check_extra(extra: str, installed: Installation, web: SyntheticWeb) -> None:
    installed.crawl(web)
    installed.use(NEEDS[extra].format(seed=web.seeds[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would the servers
    with tempfile.TemporaryDirectory() as name, SyntheticWeb(hosts=2, pages=PAGES // 2, addressing="addresses") as web:
        scratch = Path(name)
        step("Building the wheel")
        installed = Installation(scratch / "wheel")
        wheel = build_wheel(installed, scratch / "compiled", compiled=True)
        pure = build_wheel(installed, scratch / "pure", compiled=False)
        for requirement in [wheel, f"git+{ROOT.as_uri()}"] if full else [wheel]:
            step(f"Installing {requirement}")
            installed = installed if requirement == wheel else Installation(scratch / "git")
            installed.install(requirement)
            step("Running the demo, a crawl, every report and the cockpit")
            check_commands(installed, web)
            check_cockpit(installed)
            step("Running every command on a terminal")
            check_terminal(installed)
            check_missing_extras(installed, web)
            step("Installing without a compiler, and comparing the answers")
            check_pure(installed, pure)
            shutil.rmtree(installed.work.parent)
        for extra in NEEDS if full else ():
            step(f"Installing and using the {extra} extra alone")
            installed = Installation(scratch / extra)
            installed.install(f"{wheel}[{extra}]")
            check_extra(extra, installed, web)
            shutil.rmtree(installed.work.parent)
    step("The package works.")


if __name__ == "__main__":
    main()
