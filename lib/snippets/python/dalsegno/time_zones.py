"""Gives `zoneinfo` its data on Pyodide, which has none.

`zoneinfo` looks for files in a package `tzdata`. Unless that is installed, this stands in for it, and writes
each file (RFC 8536) from the transitions that moment-timezone packs into one line of text for each zone.
"""

import json
import struct
from collections.abc import Callable
from functools import cached_property
from importlib.machinery import ModuleSpec
from io import BytesIO, StringIO
from itertools import accumulate
from string import ascii_letters, digits
from typing import Any

BASE_60 = digits + ascii_letters
#: An offset that lasts longer than this is no summer time.
LONGEST_SUMMER = 330 * 24 * 3600


def seconds_of(minutes: str) -> int:
    """The one digit after the point, in base 60, counts seconds."""
    whole, _, fraction = minutes.lstrip("-").partition(".")
    seconds = 0
    for digit in whole + (fraction or "0")[0]:
        seconds = seconds * 60 + BASE_60.index(digit)
    return -seconds if minutes.startswith("-") else seconds


def zone_file(packed: str) -> bytes:
    _, abbreviations, behind, indices, gaps, *_ = packed.split("|")
    names = [abbreviations.split()[BASE_60.index(index)] for index in indices]
    offsets = [-seconds_of(behind.split()[BASE_60.index(index)]) for index in indices]
    changes = list(accumulate(map(seconds_of, gaps.split())))

    def is_summer(period: int) -> bool:
        """The data does not say, so it is a short while in which the clocks are ahead."""
        if not 0 < period < len(changes) or changes[period] - changes[period - 1] > LONGEST_SUMMER:
            return False
        return offsets[period - 1] < offsets[period] > offsets[period + 1]

    periods = [(offsets[period], is_summer(period), names[period]) for period in range(len(indices))]
    kinds = list(dict.fromkeys(periods))
    text = "".join(f"{name}\0" for name in dict.fromkeys(names))
    head = b"TZif2" + bytes(15)
    return b"".join(
        [
            # The block of version 1 is empty.
            head + bytes(24),
            head + struct.pack(">6l", 0, 0, 0, len(changes), len(kinds), len(text)),
            struct.pack(f">{len(changes)}q", *changes),
            bytes(map(kinds.index, periods[1:])),
            *[struct.pack(">lBB", offset, summer, text.index(f"{name}\0")) for offset, summer, name in kinds],
            text.encode() + b"\n\n",
        ]
    )


class ZoneFinder:
    def __init__(self, read: Callable[[], str]) -> None:
        self.read = read

    @cached_property
    def zones(self) -> dict[str, str]:
        data = json.loads(self.read())
        zones = {packed.partition("|")[0]: packed for packed in data["zones"]}
        return zones | {alias: zones[name] for name, alias in (link.split("|") for link in data["links"])}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.partition(".")[0] != "tzdata":
            return None
        loader: Any = Resource(self, name.split(".")[2:])
        return ModuleSpec(name, loader, is_package=True)


class Resource:
    """As much of a loader, its reader and their files as `zoneinfo` asks for."""

    def __init__(self, finder: ZoneFinder, parts: list[str]) -> None:
        self.finder = finder
        self.parts = parts

    def create_module(self, _: object) -> None:
        pass

    exec_module = create_module

    def get_resource_reader(self, _: str) -> "Resource":
        return self

    def files(self) -> "Resource":
        return self

    def joinpath(self, name: str) -> "Resource":
        return Resource(self.finder, [*self.parts, name])

    def is_dir(self) -> bool:
        return False

    def open(self, *_: object, **__: object) -> BytesIO | StringIO:
        key, zones = "/".join(self.parts), self.finder.zones
        if key == "zones":
            return StringIO("\n".join(zones))
        if key not in zones:
            raise FileNotFoundError(key)
        return BytesIO(zone_file(zones[key]))
