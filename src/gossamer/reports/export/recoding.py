"""Replay tools agree on no content coding but gzip, so an export holds the other bodies decoded."""

import re
import sqlite3
from hashlib import sha1

from gossamer.store.tables import Closing
from gossamer.store.warc.records import WarcRecord, describe_payload, digest_label, without_coding
from gossamer.web.codings import decode_body, is_coded
from gossamer.web.messages import parse_head

_MENTION = re.compile(rb"\ncontent-encoding(?!: gzip\r\n)", re.IGNORECASE)


class Recoder(Closing):
    """Takes records in the archive's order, in which a response comes before its revisits."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE decoded (was TEXT PRIMARY KEY, digest TEXT, size INTEGER) WITHOUT ROWID")
        self.decoded = self.undecodable = 0

    def close(self) -> None:
        self._db.close()

    def replacement(self, record: WarcRecord) -> WarcRecord | None:
        """None if the record replays as it is."""
        kind = record.fields.get("WARC-Type")
        return self._response(record) if kind == "response" else self._revisit(record) if kind == "revisit" else None

    def _response(self, record: WarcRecord) -> WarcRecord | None:
        head, payload = record.http()
        coding = parse_head(head).headers.get("content-encoding", "") if _MENTION.search(head) else ""
        if coding == "gzip" or not is_coded(coding) or not payload:
            return None
        result = decode_body(payload, coding, self._limit)
        if result.failed:
            self.undecodable += 1
            return None
        self.decoded += 1
        digest, size = digest_label(sha1(result.body).digest()), len(result.body)
        was = record.fields["WARC-Payload-Digest"]
        self._db.execute("INSERT OR REPLACE INTO decoded VALUES (?, ?, ?)", (was, digest, size))
        cut = {"WARC-Truncated": "length" if result.cut else "unspecified"} if result.cut or result.problem else {}
        fields = record.fields | {"WARC-Payload-Digest": digest}
        return WarcRecord(cut | fields, describe_payload(without_coding(head), size) + result.body)

    def _revisit(self, record: WarcRecord) -> WarcRecord | None:
        query = "SELECT digest, size FROM decoded WHERE was = ?"
        if not (found := self._db.execute(query, (record.fields.get("WARC-Payload-Digest"),)).fetchone()):
            return None
        head = record.block and describe_payload(without_coding(record.block), found[1])
        return WarcRecord(record.fields | {"WARC-Payload-Digest": found[0]}, head)
