"""`python -m gossamer.testing`: serve a synthetic web until Ctrl-C, and print its seeds."""

import argparse
import json
import shlex
import sys
import time
from contextlib import suppress
from dataclasses import fields

from gossamer.testing.faults import FAULTS
from gossamer.testing.plan import WebPlan
from gossamer.testing.web import SyntheticWeb


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gossamer.testing", description=__doc__)
    parser.add_argument("--child", type=json.loads, help=argparse.SUPPRESS)
    for field in fields(WebPlan):
        flag = "--" + field.name.replace("_", "-")
        if field.name == "faults":
            parser.add_argument(flag, nargs="+", choices=FAULTS, default=FAULTS, metavar="FAULT", help="%(choices)s")
        elif field.type is bool:
            parser.add_argument(flag, action="store_true")
        else:
            parser.add_argument(flag, type=type(field.default), default=field.default, help="default: %(default)s")
    options = vars(parser.parse_args())
    child = options.pop("child")
    try:
        web = SyntheticWeb(**(child or options), record=False)
    except ValueError as error:
        parser.error(str(error))
    with suppress(KeyboardInterrupt), web:
        if child:
            print(json.dumps([web.ports, web.ca_file]), flush=True)
            sys.stdin.read()
            return
        print("\n".join(web.seeds), flush=True)
        print("Serving until Ctrl-C. Crawl options:", shlex.join(web.crawl_arguments) or "none", file=sys.stderr)
        while True:
            time.sleep(3600)


if __name__ == "__main__":
    main()
