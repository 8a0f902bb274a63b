"""fsspec's WebHDFS client, with what a real HDFS needs.

fsspec sets no time limit, assumes Hadoop 2's port, and ignores a refused rename. It writes an empty file and then
appends, and takes a data node's error page for a file's content.
"""

import re
from collections.abc import Mapping
from typing import IO, Any

from fsspec.implementations.webhdfs import WebHDFS
from requests import Response


class WebHdfs(WebHDFS):  # type: ignore[misc]
    cachable = False

    def __init__(self, host: str, port: int = 9870, timeout: float = 30, **options: Any) -> None:
        super().__init__(host, port, **options)
        send, seconds = self.session.send, float(timeout)
        self.session.send = lambda request, **settings: send(request, **settings | {"timeout": seconds})

    @classmethod
    def at(cls, url: str, options: Mapping[str, Any]) -> tuple["WebHdfs", str]:
        return cls(**{**options, **cls._get_kwargs_from_urls(url)}), cls._strip_protocol(url).rstrip("/")

    def cat_file(self, path: str, start: int | None = None, end: int | None = None, **_: Any) -> bytes:
        part = {"offset": start or 0} | ({} if end is None else {"length": end - (start or 0)})
        answer = self._call("OPEN", path=path, redirect=False, **part)
        return bytes((self._at_data_node("GET", answer) if answer.is_redirect else answer).content)

    def pipe_file(self, path: str, value: bytes | IO[bytes], **_: Any) -> None:
        """Readers can see the file before it is whole."""
        self._at_data_node("PUT", self._call("CREATE", "put", path, redirect=False, overwrite="true"), value)

    def mv(self, path1: str, path2: str, *, replace: bool = False, **_: Any) -> None:
        """Raises FileExistsError if it is refused, for which HDFS gives no reason."""
        options = {"renameoptions": "OVERWRITE"} if replace else {}
        answer = self._call("RENAME", "put", path1, destination=path2, **options)
        if answer.content and not answer.json()["boolean"]:
            raise FileExistsError(f"HDFS refused to rename a file to {path2}")

    def _at_data_node(self, method: str, redirect: Response, data: bytes | IO[bytes] | None = None) -> Response:
        url, headers = self._apply_proxy(redirect.headers["Location"]), {"Content-Type": "application/octet-stream"}
        answer: Response = self.session.request(method, url, data=data, headers=headers)
        if not answer.ok:
            is_gone = re.search("FileNotFoundException|File does not exist", answer.text)
            raise (FileNotFoundError if is_gone else OSError)(f"a data node says {answer.status_code} {answer.text}")
        return answer
