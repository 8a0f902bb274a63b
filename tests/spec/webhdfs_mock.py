"""A WebHDFS name node and data node, after Hadoop's REST documentation, with faults that can be switched on."""

import json
import threading
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlsplit

from gossamer.testing import Response, Server

METHODS = {
    **dict.fromkeys(["GETFILESTATUS", "LISTSTATUS", "OPEN"], "GET"),
    **dict.fromkeys(["CREATE", "MKDIRS", "RENAME"], "PUT"),
    "DELETE": "DELETE",
}


def _json(document, status=200):
    return Response(status, {"Content-Type": "application/json"}, json.dumps(document))


def _exception(status, name, message):
    return _json({"RemoteException": {"exception": name, "message": message}}, status)


class Hdfs:
    def __init__(self):
        self.files, self.folders = {}, {"/"}
        self.refuse_renames = self.fail_reads = False
        self._lock = threading.Lock()

    def name_node(self, request):
        path, query = _parts(request)
        op = query["op"]
        with self._lock:
            if METHODS.get(op) != request.method:
                return _exception(400, "IllegalArgumentException", f"Invalid value for webhdfs parameter op: {op}")
            if op in ("MKDIRS", "RENAME", "DELETE"):
                return _json({"boolean": self._change(op, path, query.get("destination"))})
            if op != "CREATE" and path not in self.files and path not in self.folders:
                return _exception(404, "FileNotFoundException", f"File does not exist: {path}")
            if op == "GETFILESTATUS":
                return _json({"FileStatus": self._status(path, "")})
            if op == "LISTSTATUS":
                inside = [name for name in (*self.files, *self.folders) if name.rpartition("/")[0] == path]
                return _json({"FileStatuses": {"FileStatus": [self._status(p, p.rpartition("/")[2]) for p in inside]}})
            assert not request.body, "data goes to the data node"
            return Response(307, {"Location": self.data_origin + request.target})

    def _change(self, op, path, destination):
        if op == "MKDIRS":
            self.folders |= {path.rsplit("/", cut)[0] for cut in range(path.count("/"))}
            return True
        if op == "DELETE":
            return self.files.pop(path, None) is not None
        if self.refuse_renames or path not in self.files or destination in self.files:
            return False
        self.files[destination] = self.files.pop(path)
        return True

    def _status(self, path, suffix):
        kind = "FILE" if path in self.files else "DIRECTORY"
        return {"type": kind, "length": len(self.files.get(path, b"")), "pathSuffix": suffix}

    def data_node(self, request):
        path, query = _parts(request)
        with self._lock:
            if query["op"] == "CREATE":
                if path in self.files and query.get("overwrite") != "true":
                    return _exception(403, "FileAlreadyExistsException", path)
                self.files[path] = request.body
                return Response(201)
            if path not in self.files:
                return _exception(404, "FileNotFoundException", f"File does not exist: {path}")
            if self.fail_reads:
                return _exception(500, "IOException", "Could not obtain block")
            return Response(body=self.files[path][int(query["offset"]) :])


def _parts(request):
    parts = urlsplit(request.target)
    return unquote(parts.path).removeprefix("/webhdfs/v1"), dict(parse_qsl(parts.query))


@contextmanager
def running_hdfs():
    hdfs = Hdfs()
    with Server(fallback=hdfs.name_node) as name_node, Server(fallback=hdfs.data_node) as data_node:
        hdfs.url, hdfs.data_origin = f"webhdfs://{name_node.host}/specs", data_node.origin
        yield hdfs
