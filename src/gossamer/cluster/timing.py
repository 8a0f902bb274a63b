"""The cluster's three intervals. They are read from Dask's configuration, on the client."""

import dask.config
from dask.utils import parse_timedelta
from msgspec import Struct

from gossamer.errors import UsageError


class Timing(Struct, frozen=True):
    publish: float = 5.0  # the most work that a shard can lose
    lease: float = 20.0  # how long a shard may fetch without making sure that it has not been replaced
    slice: float = 120.0  # how long a shard keeps a worker's thread

    @classmethod
    def configured(cls) -> "Timing":
        return cls(**{name: _seconds(name, getattr(cls(), name)) for name in cls.__struct_fields__})

    @property
    def patience(self) -> float:
        """How long a shard and its coordinator wait for each other."""
        return max(30.0, 2 * self.lease)


def _seconds(name: str, default: float) -> float:
    value = dask.config.get(f"gossamer.{name}", default)
    try:
        seconds = float(parse_timedelta(value))
    except (ValueError, KeyError, TypeError, IndexError):
        seconds = 0.0
    if not 0 < seconds < float("inf"):
        raise UsageError(f"DASK_GOSSAMER__{name.upper()} must be a time above zero, such as 30s, not {value!r}.")
    return seconds
