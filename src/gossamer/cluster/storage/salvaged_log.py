"""A shard whose last manifest is lost, as `verify` sees it."""

from gossamer.archive.inspection import Finding
from gossamer.cluster.storage.contents import Bundle, Contents, Layer, Piece
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.shard_log import ShardLog, ShardManifest, number_in
from gossamer.errors import GossamerError


class SalvagedLog(ShardLog):
    """In place of a last manifest that is damaged or gone, it gives one with every WARC file there is, and no rows."""

    fault: Finding | None = None
    _guessed: ShardManifest | None = None

    def last(self) -> ShardManifest:
        if self._guessed and self.last_number() <= self._guessed.number:
            return self._guessed
        try:
            if (manifest := super().last()).number or not self._archive_files():
                return manifest
            self.fault = Finding("missing", self._manifests, None, None, "the shard has files, but no manifest")
        except StorageError:
            raise
        except GossamerError:
            if not self._archive_files():  # as in format 1, where they lie deeper
                raise
            self.fault = Finding("altered", self._name(self.last_number()), None, None, "it cannot be read")
        self._guessed = self._guess()
        return self._guessed

    def _archive_files(self) -> list[str]:
        return [name for name in self.storage.names(self._segments) if name.endswith(".warc.gz")]

    def _guess(self) -> ShardManifest:
        sizes = {file: len(self.storage.need(self.path(file))) for file in self._archive_files()}
        bundles = [Bundle(file, [Piece(warc, 0, size)]) for warc, (file, size) in enumerate(sizes.items(), 1)]
        number = max(self.last_number(), *map(number_in, self.storage.names(self._segments)))
        # It names rows that do not exist, so that the shard counts as damaged until it is rebuilt.
        return ShardManifest(number=number, contents=Contents([Layer(["lost-rows"], number, 0, 0)], bundles))
