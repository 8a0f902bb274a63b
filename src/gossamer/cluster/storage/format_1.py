"""A shard in format 1, where each manifest names only the files that came with it, and none is ever merged."""

from collections.abc import Iterable

from msgspec import Struct

from gossamer.cluster.storage.contents import STATE, Bundle, Contents, Layer, MailFile, MailRange, Piece


class Segment(Struct, frozen=True):
    changes: int = 0  # how many files
    pieces: list[Piece] = []
    mail: dict[int, tuple[int, int]] = {}  # each target's range of the mail file


def contents_of(shard: int, history: Iterable[tuple[int, int, dict[int, int], Segment]]) -> Contents:
    """From the number, commit, mail sent and segment of every manifest."""
    contents = Contents()
    for number, commit, sent, segment in history:
        if files := [f"{number:08}/changes-{part}.msgpack.gz" for part in range(segment.changes)]:
            contents.state.append(Layer(files, number, commit, STATE.small * len(files)))  # the rows were not counted
        for piece in segment.pieces:
            contents.archive.append(Bundle(f"{number:08}/{shard:03}-{piece.warc:05}-{number:08}.warc.gz", [piece]))
        if ranges := {target: MailRange(sent[target], *span) for target, span in segment.mail.items()}:
            contents.mail.append(MailFile(f"{number:08}/mail.bin", ranges))
    return contents
