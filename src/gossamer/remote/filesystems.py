"""Opening an fsspec URL, and quoting its errors."""

import re
from typing import Any


def open_filesystem(url: str, **options: Any) -> tuple[Any, str]:
    """The file system, and the URL's path in it."""
    if url.lower().startswith("webhdfs://"):
        from gossamer.remote.webhdfs import WebHdfs

        return WebHdfs.at(url, options)
    from fsspec.core import url_to_fs

    filesystem, root = url_to_fs(url, use_listings_cache=False, **options)
    return filesystem, root.rstrip("/")


def told(error: Exception) -> str:
    """A library's message, without the query strings in which tokens travel."""
    return re.sub(r"\?\S+", "", " ".join(str(error).split()))[:300].rstrip(".") or type(error).__name__
