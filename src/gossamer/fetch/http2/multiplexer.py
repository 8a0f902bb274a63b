"""One HTTP/2 connection, and the streams that share it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from h2.exceptions import ProtocolError
from h2.settings import SettingCodes, Settings

from gossamer.fetch.connection import Connection
from gossamer.fetch.http2 import faults
from gossamer.fetch.http2.messages import response_head, split_request
from gossamer.fetch.parser import MAX_HEAD_BYTES

_WINDOW = 16 * 1024 * 1024  # whatever arrives is taken at once, and each response has its own limit
_SETTINGS = {
    SettingCodes.ENABLE_PUSH: 0,
    SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW,
    SettingCodes.MAX_HEADER_LIST_SIZE: MAX_HEAD_BYTES,
}
_LENIENT = H2Configuration(validate_inbound_headers=False, normalize_inbound_headers=False)
_MAX_IDLE_FRAMES = 10_000  # in a row with no part of an answer, as in a flood of pings
_FRAME_HEAD = 9
_SETTINGS_FRAME, _GOAWAY_FRAME = 4, 7


class Stream(asyncio.Transport):
    """The transport of one exchange."""

    def __init__(self, multiplexer: "Multiplexer") -> None:
        self._multiplexer = multiplexer
        self.connection = Connection(multiplexer.address, "h2" if multiplexer.tls else "h2c")
        self.connection.connection_made(self)
        self.number = 0  # until its request is sent
        self.unsent = b""  # of the request's body
        self.frames_before = multiplexer.frames

    def write(self, data: Any) -> None:
        self._multiplexer.send(self, data)

    def abort(self) -> None:
        self._multiplexer.forget(self)

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return default


class Multiplexer(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, address: str, tls: bool, on_idle: Callable[["Multiplexer"], None]) -> None:
        self.address, self.tls, self._on_idle = address, tls, on_idle
        self.open = True  # to new streams
        self.frames = self._idle_frames = 0
        self.greeted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()  # whether it is HTTP/2 at all
        self._held: set[Stream] = set()
        self._answering: dict[int, Stream] = {}
        self._pending = b""
        self._h2 = H2Connection(_LENIENT)
        self._h2.local_settings = Settings(initial_values=_SETTINGS)
        self._h2.decoder.max_header_list_size = MAX_HEAD_BYTES

    @property
    def has_room(self) -> bool:
        return self.open and len(self._held) < max(1, self._h2.remote_settings.max_concurrent_streams)

    def new_stream(self) -> Connection:
        self._held.add(stream := Stream(self))
        return stream.connection

    def send(self, stream: Stream, message: bytes) -> None:
        try:
            fields, stream.unsent = split_request(message, self.tls)
            stream.number = self._h2.get_next_available_stream_id()
            self._h2.send_headers(stream.number, fields, end_stream=not stream.unsent)
        except ProtocolError as error:
            self.open = False
            stream.connection.connection_lost(faults.of_culprit(error))
            return
        self._answering[stream.number], self._idle_frames = stream, 0
        self._flush()

    def forget(self, stream: Stream) -> None:
        if stream not in self._held:
            return
        self._held.remove(stream)
        if self._answering.pop(stream.number, None) and self.frames == stream.frames_before:
            self.open = False  # not a sign of life since the request, so the next would wait in vain too
        if stream.number:
            with suppress(ProtocolError):  # it has ended already
                self._h2.reset_stream(stream.number, ErrorCodes.CANCEL)
                self._flush()
        if not self._held:
            self._on_idle(self)

    def close(self) -> None:
        self.connection_lost(None)
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._h2.initiate_connection()
        self._h2.increment_flow_control_window(_WINDOW)
        self._flush()

    def data_received(self, data: bytes) -> None:
        """Frame by frame, since h2 drops all that it has read when it meets a fault, and reads nothing after GOAWAY."""
        data, start, number = self._pending + data, 0, 0
        try:
            while len(data) - start >= _FRAME_HEAD:
                size, kind = int.from_bytes(data[start : start + 3]), data[start + 3]
                number, end = int.from_bytes(data[start + 5 : start + _FRAME_HEAD]), start + _FRAME_HEAD + size
                if size > self._h2.max_inbound_frame_size or not (self.frames or kind == _SETTINGS_FRAME):
                    raise ProtocolError("not a valid frame")
                if end > len(data):
                    break
                self._take_frame(kind, data[start:end])
                start = end
        except ProtocolError as error:
            self._end(number, faults.of_culprit(error))
            self.connection_lost(faults.of_bystander(error))
            self._transport.abort()
            return
        self._pending = data[start:]
        self._flush()

    def _take_frame(self, kind: int, frame: bytes) -> None:
        self.frames += 1
        self._idle_frames += 1
        if self._idle_frames > _MAX_IDLE_FRAMES:
            raise ProtocolError("endless frames that answer nothing")
        if kind == _GOAWAY_FRAME:
            self.open = False
            last, code = int.from_bytes(frame[9:13]), int.from_bytes(frame[13:17])
            for number in list(self._answering):
                if number > last or code == ErrorCodes.HTTP_1_1_REQUIRED:
                    self._end(number, faults.after_reset(code, unread=True))
            return
        for event in self._h2.receive_data(frame):
            self._take_event(event)

    def _take_event(self, event: events.Event) -> None:
        match event:
            case events.DataReceived():
                self._h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                self._deliver(event.stream_id, event.data)
            case events.ResponseReceived():
                self._deliver(event.stream_id, response_head(event.headers))
            case events.StreamEnded():
                self._end(event.stream_id, None)
            case events.StreamReset():
                self._end(event.stream_id, faults.after_reset(event.error_code))
            case events.RemoteSettingsChanged() if not self.greeted.done():
                self.greeted.set_result(True)

    def _deliver(self, number: int, data: bytes) -> None:
        if data and (stream := self._answering.get(number)):
            self._idle_frames = 0
            stream.connection.data_received(data)

    def _end(self, number: int, error: Exception | None) -> None:
        if stream := self._answering.pop(number, None):
            stream.connection.connection_lost(error)

    def _flush(self) -> None:
        """Send what is due, with as much of the requests' bodies as the server allows."""
        for number, stream in self._answering.items():
            while stream.unsent and (room := self._h2.local_flow_control_window(number)) > 0:
                size = min(room, self._h2.max_outbound_frame_size)
                piece, stream.unsent = stream.unsent[:size], stream.unsent[size:]
                self._h2.send_data(number, piece, end_stream=not stream.unsent)
        if (data := self._h2.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.open = False
        if not self.greeted.done():
            self.greeted.set_result(False)
        for number in list(self._answering):
            self._end(number, exc or ConnectionResetError())  # only the stream's own end makes a body whole
