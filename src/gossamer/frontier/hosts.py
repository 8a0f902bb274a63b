"""The hosts that have work, and whose turn it is."""

import heapq
from itertools import count

from gossamer.bounded import BoundedDict
from gossamer.frontier.pace import Pace, Wait
from gossamer.frontier.traps.watch import TrapWatch
from gossamer.frontier.troubles import Troubles
from gossamer.reasons import Reason
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import HostRow
from gossamer.store.writer import ShardWriter


class Host:
    def __init__(self, row: HostRow, pace: Pace) -> None:
        self.row, self.pace = row, pace
        self.traps = TrapWatch(row.traps)
        self.flying: set[int] = set()
        self.pages_flying = 0
        self.held = False  # nothing more may start until a request in flight ends
        self.alone = False  # what is in flight may change the queue, so it stays held
        self.unsent: int | None = None  # the URL whose request must leave before the delay can begin
        self.checks = 0  # side requests that find out what is wrong with it; nothing else starts meanwhile
        self.is_down = False  # a page that worked before fails too
        self.vouched = 0  # the times that such a page still worked
        self.failed_urls = self.error_rounds = self.walled_urls = 0  # since its last good answer
        self.origin_failures = 0
        self.failed_at = float("-inf")
        self.turn = 0  # its live heap entry, or 0

    @property
    def has_room(self) -> bool:
        return not (self.held or self.unsent or self.checks) and self.pace.in_flight < self.pace.parallel


class HostBoard:
    """Keeps a bounded number of hosts in memory; the others wait in the database.

    An *active* host with room for a request has exactly one live entry, in `_sleeping` (by time) or in
    `_ready` (by priority). Older entries are recognised by their turn and dropped. `row.waiting` is an upper
    bound on the priority of the host's best URL, and is corrected when the host comes up.
    """

    def __init__(self, store: ShardWriter, run: str, capacity: int, now: float, wall: float) -> None:
        self._store, self._run, self._capacity = store, run, capacity
        self._opened_at = self._now = now
        # Pauses are stored by a clock that never runs backwards, so setting the real one back lengthens none.
        self._clock_offset = max(wall, store.get("clock", float, 0.0)) - now
        self._loaded: dict[str, Host] = {}
        self._unsaved: set[Host] = set()
        self._active: set[Host] = set()
        self._sleeping: list[tuple[float, int, Host]] = []
        self._ready: list[tuple[tuple[float, bool], int, Host]] = []
        self._turns = count(1)
        self._guests: BoundedDict[str, Pace] = BoundedDict(capacity)  # hosts with no queue here, that pages load from
        self._more_on_disk = True
        self.troubles = Troubles()
        self.configure(CrawlSettings())

    def configure(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._overrides = {entry.host: entry for entry in settings.hosts}
        self._guests.clear()
        for name, host in self._loaded.items():
            host.pace.change(*self._politeness(name))
            if host.turn:
                self.schedule(host)

    def _politeness(self, name: str) -> tuple[float, int, bool]:
        own = self._overrides.get(name) or self._overrides.get(name.rpartition(":")[0])
        delay = own.delay if own and own.delay is not None else self._settings.delay
        return delay, (own and own.per_host) or self._settings.per_host, self._settings.adaptive_delay

    def get(self, name: str) -> Host:
        """A host, to be read and changed before the next `save`."""
        host = self._loaded.get(name)
        if host is None:
            row = self._store.host(name) or self._store.add_host(name)
            host = self._loaded[name] = Host(row, self._take_pace(name))
            paused_until = row.paused_until - self._clock_offset
            # Without errors, an earlier run's pause was only its delay, which this run may have lowered.
            if self._store.epoch == 1 or row.errors or paused_until - row.delay > self._opened_at:
                host.pace.pause_until(paused_until)
            self.rest_after_restart(host, host.pace.delay)
            if row.aside not in (None, self._run):
                row.aside, row.note, row.failures = None, None, 0
        self._unsaved.add(host)
        return host

    def pace_of(self, name: str) -> Pace:
        """For a request that no ticket covers. It shares the pace of the host's queue, if there is one."""
        if name not in self._guests and (name in self._loaded or self._store.host(name)):
            return self.get(name).pace
        pace = self._guests[name] = self._take_pace(name)
        return pace

    def _take_pace(self, name: str) -> Pace:
        return self._guests.pop(name) if name in self._guests else Pace(*self._politeness(name))

    def pause(self, name: str, until: float) -> None:
        self.pace_of(name).pause_until(until)
        if host := self._loaded.get(name):
            self.schedule(host)

    def rest_after_restart(self, host: Host, delay: float) -> None:
        """The run before may have asked a moment ago, and not lived to say so."""
        if self._store.epoch > 1:
            host.pace.pause_until(self._opened_at + delay)

    def offer(self, host: Host, priority: float) -> None:
        """Note a URL of this priority in the host's queue."""
        if host.row.waiting is None or priority > host.row.waiting or (host.held and not host.alone):
            host.row.waiting, host.held = max(priority, host.row.waiting or 0.0), host.alone
            self._activate(host)

    def _activate(self, host: Host) -> None:
        if host.row.aside == self._run:
            return
        if host in self._active or len(self._active) < self._capacity:
            self._active.add(host)
            self.schedule(host)
        else:
            self._more_on_disk = True

    def schedule(self, host: Host) -> None:
        """Give the host its place in line, after any change to its queue or pace."""
        self._unsaved.add(host)
        host.turn = 0
        if host.row.waiting is None or host.row.aside == self._run:
            if not host.pace.in_flight:
                self._active.discard(host)
        elif host in self._active and host.has_room:
            host.turn = next(self._turns)
            heapq.heappush(self._sleeping, (host.pace.next_at, host.turn, host))

    def set_aside(self, host: Host, why: Reason) -> None:
        host.row.aside, host.row.note = self._run, why
        self.troubles.set_aside(host.row.name, why, self._now)
        self.schedule(host)

    def next_request_at(self, name: str) -> float | None:
        """None if the host has no queue to work on."""
        host = self._loaded.get(name)
        return host.pace.next_at if host and host in self._active else None

    def best(self, now: float) -> Host | None:
        """The host that may be asked now and has the best head. It stays in line until it is scheduled anew."""
        sleeping, ready, self._now = self._sleeping, self._ready, now
        while sleeping and sleeping[0][0] <= now:
            _, turn, host = heapq.heappop(sleeping)
            if turn == host.turn:
                # Among equals a host that has answered goes first, or every robots.txt would precede any page.
                heapq.heappush(ready, ((-(host.row.waiting or 0.0), not host.row.answered), turn, host))
        while ready and ready[0][1] != ready[0][2].turn:
            heapq.heappop(ready)
        return ready[0][2] if ready else None

    @property
    def next_wake(self) -> float | None:
        while self._sleeping and self._sleeping[0][1] != self._sleeping[0][2].turn:
            heapq.heappop(self._sleeping)
        return self._sleeping[0][0] if self._sleeping else None

    def reason_to_wait(self, now: float) -> Wait:
        """That of the next host to wake."""
        return self._sleeping[0][2].pace.reason_to_wait(now) if self.next_wake is not None else "delay"

    @property
    def has_work(self) -> bool:
        return bool(self._active) or self._more_on_disk

    @property
    def crowded(self) -> bool:
        return len(self._loaded) > 2 * self._capacity

    def best_priority(self, below: float = float("inf")) -> float:
        """The best head of any active host, ready or not."""
        return max((head for host in self._active if (head := host.row.waiting or 0.0) < below), default=0.0)

    def save(self) -> None:
        """Write changed hosts to the database, and forget those that are not active."""
        for host in self._unsaved:
            row = host.row
            row.delay, row.paused_until = host.pace.delay, host.pace.next_at + self._clock_offset
            row.traps = host.traps.state()
            self._store.save_host(row)
        if self._unsaved:
            self._store.put("clock", self._now + self._clock_offset)
        self._unsaved.clear()
        if len(self._loaded) > self._capacity:
            for name in [name for name, host in self._loaded.items() if host not in self._active]:
                self._loaded.pop(name).turn = 0
        if len(self._sleeping) + len(self._ready) > 4 * self._capacity:
            self._sleeping = sorted(entry for entry in self._sleeping if entry[1] == entry[2].turn)
            self._ready = sorted(entry for entry in self._ready if entry[1] == entry[2].turn)

    def refill(self, now: float) -> None:
        """Bring in the best hosts that wait on disk, in place of active ones that are worse or long asleep."""
        if not self._more_on_disk:
            return
        self.save()
        batch = self._capacity + self._capacity // 4 + 1
        listed = self._store.waiting_hosts(self._run, batch)
        active = {host.row.name for host in self._active}
        waiting = [(name, priority) for name, priority in listed if name not in active]
        self._more_on_disk = len(listed) == batch
        spare = sorted(
            (host for host in self._active if not host.pace.in_flight),
            key=lambda host: (host.pace.next_at > now + 5, -(host.row.waiting or 0.0)),
        )
        for name, priority in waiting:
            if len(self._active) >= self._capacity:
                self._more_on_disk = True
                if not spare or (spare[-1].pace.next_at <= now + 5 and (spare[-1].row.waiting or 0.0) >= priority):
                    break
                spare[-1].turn = 0
                self._active.remove(spare.pop())
            self._activate(self.get(name))
