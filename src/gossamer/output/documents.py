"""Pages as plain text, as Markdown or in PCrawler's format: one after another, each ready to be written."""

import json
import time
from collections.abc import Iterable, Mapping
from typing import Any

_FRONT_MATTER = ("id", "url", "title", "language", "date", "author")


def as_txt(row: Mapping[str, Any]) -> str:
    """The text and then the comments, a line for each paragraph. An empty line ends the document."""
    lines = f"{row['text']}\n{row.get('comments', '')}".split("\n")
    return "".join(f"{line}\n" for line in lines if line.strip()) + "\n"


def as_markdown(row: Mapping[str, Any]) -> str:
    """YAML front matter and the text, for a row of a corpus made with `markdown=True`."""
    front = "".join(f"{name}: {_scalar(row[name])}\n" for name in _FRONT_MATTER if row.get(name))
    front += "truncated: true\n" * row["truncated"]
    comments = f"## Comments\n\n{row['comments']}\n\n" if row.get("comments") else ""
    return f"---\n{front}---\n\n{row['text']}\n\n{comments}"


def _scalar(text: str) -> str:
    """JSON is YAML. A renderer that knows no front matter must not find HTML, a link or an image here either."""
    return json.dumps(text, ensure_ascii=False).replace("<", r"\u003c").replace("](", r"]\u0028")


def pcrawler_block(
    number: int, size: int, fetched_at: float, asked: str, final: str, sha1: str, links: Iterable[str]
) -> str:
    when = time.strftime("%Y-%m-%d/%H:%M:%S", time.gmtime(fetched_at))
    alias = [f"#  {final}"] if final != asked else []
    return "\n".join([f"*  {number}:{size}:{when} {asked}", *alias, sha1, *links, ""])
