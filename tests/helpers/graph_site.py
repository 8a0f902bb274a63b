"""Parts of the small site that the tests name."""

import random
import string

AWKWARD_TITLE = '=cmd|x "]; evil -> node </data><script>alert(1)</script> &lt; \x1b[2J 日本語 \\'
SHOWN_TITLE = AWKWARD_TITLE.replace("\x1b", "\ufffd")
AWKWARD_PATH = "/odd?a=1&b=[2]|3"
LONG_PATH = "/long?" + "".join(random.Random(0).choices(string.ascii_letters, k=3500))  # too long for a B-tree key


def page(title, body):
    return f'<!doctype html><title>{title}</title><nav><a href="/">Home</a></nav><main>{body}</main>'
