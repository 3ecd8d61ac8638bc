"""Datetimes as the host counts them: nanoseconds since 1970, and a zone or the lack of one."""

import re
import sys
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)


class NanoDatetime(datetime):
    """A datetime that keeps the nanoseconds after its microsecond, as pandas' Timestamp does."""

    nanosecond = 0

    def _carry(self, result: Any) -> Any:
        return with_nanosecond(result, self.nanosecond) if isinstance(result, datetime) else result

    def _order(self, other: datetime) -> int:
        if datetime.__eq__(self, other):
            return self.nanosecond - int(getattr(other, "nanosecond", 0))
        return -1 if datetime.__lt__(self, other) else 1

    def __add__(self, other: timedelta) -> Any:
        return self._carry(super().__add__(other))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._carry(super().__sub__(other))

    def replace(self, *args: Any, **fields: Any) -> Any:
        return self._carry(super().replace(*args, **fields))

    def astimezone(self, tz: tzinfo | None = None) -> Any:
        return self._carry(super().astimezone(tz))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (*super().__reduce_ex__(protocol), {"nanosecond": self.nanosecond})

    def __eq__(self, other: object) -> bool:
        return datetime.__eq__(self, other) is True and self.nanosecond == getattr(other, "nanosecond", 0)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._order(other) >= 0

    __hash__ = datetime.__hash__


def with_nanosecond(moment: datetime, nanosecond: int) -> datetime:
    if nanosecond == 0:
        return moment
    finer = NanoDatetime.combine(moment.date(), moment.timetz())
    finer.nanosecond = nanosecond
    return finer


def decode_instant(nanoseconds: str, zone: str | None, offset: int) -> datetime:
    microseconds, nanosecond = divmod(int(nanoseconds), 1000)
    moment = EPOCH + timedelta(seconds=offset, microseconds=microseconds)
    if zone is not None:
        moment = moment.replace(tzinfo=timezone(timedelta(seconds=offset))).astimezone(zone_of(zone, offset))
    if nanosecond and "pandas" in sys.modules:
        finer: datetime = sys.modules["pandas"].Timestamp(moment, nanosecond=nanosecond)
        return finer
    return with_nanosecond(moment, nanosecond)


def encode_instant(moment: datetime) -> list[Any]:
    offset = moment.utcoffset() or timedelta()
    wall = datetime.combine(moment.date(), moment.time())
    nanoseconds = (wall - EPOCH - offset) // MICROSECOND * 1000 + getattr(moment, "nanosecond", 0)
    return [str(nanoseconds), zone_name(moment), int(offset.total_seconds())]


@lru_cache(maxsize=256)
def zone_of(name: str, offset: int) -> tzinfo:
    if name == "UTC":
        return timezone.utc
    if name[:1] in "+-":
        return timezone(timedelta(seconds=offset))
    try:
        from zoneinfo import ZoneInfo

        return ZoneInfo(name)
    except (ImportError, KeyError, ValueError):
        # This Python does not know the zone. The host's offset gives the right wall-clock time.
        return timezone(timedelta(seconds=offset), name)


def zone_name(moment: datetime) -> str | None:
    offset = moment.utcoffset()
    if offset is None:
        return None
    zone = moment.tzinfo
    if key := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(key)
    if re.fullmatch(r"[A-Za-z]+(/[\w+-]+)+", label := moment.tzname() or ""):
        return label
    minutes, rest = divmod(abs(offset), timedelta(minutes=1))
    if rest or not minutes:
        return "UTC"
    return f"{'-' if offset < timedelta() else '+'}{minutes // 60:02}:{minutes % 60:02}"
