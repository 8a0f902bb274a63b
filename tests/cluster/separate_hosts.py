"""Hosts in network namespaces, joined only by a switch in this process that can cut, delay and lose their packets.

It needs Linux, root and iproute2. The namespaces have no names and no way out, and end with their processes.
"""

import ctypes
import fcntl
import heapq
import os
import random
import select
import socket
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count

_NEW_NETWORK, _SET_INTERFACE, _PLAIN_TUNNEL = 0x40000000, 0x400454CA, 0x1001
_HERE = "/proc/thread-self/ns/net"


def _system(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


@contextmanager
def _coming_back():
    with open(_HERE) as home:
        try:
            yield
        finally:
            _system("setns", home.fileno(), _NEW_NETWORK)


class Network:
    def __init__(self, names):
        self.address = {name: f"10.77.0.{number}" for number, name in enumerate(names, 1)}
        self.delay = self.loss = 0.0  # of each packet, in each direction
        self.dropped = 0
        self._namespaces, self._wires, self._cuts = {}, {}, set()
        self._switch, self._is_open = threading.Thread(target=self._forward), True

    def __enter__(self):
        for name, address in self.address.items():
            with _coming_back():
                _system("unshare", _NEW_NETWORK)
                self._namespaces[name] = os.open(_HERE, os.O_RDONLY)
                wire = self._wires[socket.inet_aton(address)] = os.open("/dev/net/tun", os.O_RDWR)
                fcntl.ioctl(wire, _SET_INTERFACE, struct.pack("16sH22x", b"wire", _PLAIN_TUNNEL))
                steps = f"link set lo up\naddress add {address}/24 dev wire\nlink set wire up mtu 9000\n"
                subprocess.run(["ip", "-batch", "-"], input=steps, text=True, check=True)
        self._switch.start()
        return self

    def __exit__(self, *_):
        self._is_open = False
        self._switch.join()
        for descriptor in (*self._wires.values(), *self._namespaces.values()):
            os.close(descriptor)

    @contextmanager
    def on(self, name):
        """This thread is on that host, and so are the sockets, threads and processes that it makes meanwhile."""
        with _coming_back():
            _system("setns", self._namespaces[name], _NEW_NETWORK)
            yield self.address[name]

    @contextmanager
    def cut(self, name, *others):
        """Their packets vanish, with no word to the sender."""
        self._cuts = {frozenset(socket.inet_aton(self.address[end]) for end in (name, other)) for other in others}
        try:
            yield
        finally:
            self._cuts = set()

    def _forward(self):
        flying, chance, order = [], random.Random(1), count()
        while self._is_open:
            wait = max(0.0, flying[0][0] - time.monotonic()) if flying else 0.1
            for wire in select.select(self._wires.values(), [], [], wait)[0]:
                packet = os.read(wire, 65536)
                source, target = packet[12:16], packet[16:20]
                if frozenset((source, target)) in self._cuts or chance.random() < self.loss:
                    self.dropped += 1
                elif packet[0] >> 4 == 4 and target in self._wires:
                    heapq.heappush(flying, (time.monotonic() + self.delay, next(order), self._wires[target], packet))
            while flying and flying[0][0] <= time.monotonic():
                with suppress(OSError):
                    os.write(*heapq.heappop(flying)[2:])
