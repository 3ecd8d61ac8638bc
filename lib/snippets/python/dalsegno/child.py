"""The entry point on CPython. node/cpython-child.ts is the other end, and node/packets.ts has the format."""

import codecs
import contextlib
import importlib
import io
import os
import signal
import struct
import sys
import threading
from collections.abc import Sequence
from importlib import metadata
from typing import Any

from .interrupts import interrupt_on
from .session import Session

CHANNEL = 3
PR_SET_PDEATHSIG = 1


class Channel:
    def __init__(self) -> None:
        os.set_inheritable(CHANNEL, False)
        self.reader = open(CHANNEL, "rb", closefd=False)  # noqa: SIM115
        self.writer = open(CHANNEL, "wb", closefd=False)  # noqa: SIM115
        # A snippet's own threads may print.
        self.lock = threading.RLock()
        self.process = os.getpid()

    def send(self, kind: str, text: str = "", buffers: Sequence[bytes] = ()) -> None:
        parts = [kind.encode(), text.encode(), *buffers]
        sizes = [len(part) for part in parts]
        head = struct.pack(f"<{len(parts) + 2}I", 4 * (len(parts) + 2) + sum(sizes), len(parts), *sizes)
        with self.lock:
            self.writer.writelines([head, *parts])
            self.writer.flush()

    def receive(self) -> list[bytes]:
        """Nothing, once the host is gone."""
        head = self.reader.read(8)
        if len(head) < 8:
            return []
        _, count = struct.unpack("<2I", head)
        return [self.reader.read(size) for size in struct.unpack(f"<{count}I", self.reader.read(4 * count))]


class Printer(io.RawIOBase):
    """Sends what is printed down the channel, so that it arrives before the reply."""

    def __init__(self, channel: Channel, descriptor: int) -> None:
        self.channel = channel
        self.descriptor = descriptor
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def write(self, data: Any) -> int:
        if os.getpid() != self.channel.process:
            # A fork's packets could land in the middle of ours.
            return os.write(self.descriptor, data)
        self.channel.send("print", self.decoder.decode(bytes(data)))
        return len(data)


def printing_to(channel: Channel, descriptor: int) -> io.TextIOWrapper:
    buffered = io.BufferedWriter(Printer(channel, descriptor))
    return io.TextIOWrapper(buffered, "utf-8", "backslashreplace", "\n", line_buffering=True)


def die_with_host() -> None:
    """The host never writes to standard input, so its end means that the host is gone."""
    lifeline = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        # That thread cannot run while C code holds the interpreter's lock.
        with contextlib.suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def lack_of(package: str) -> str | None:
    try:
        importlib.import_module(package)
    except Exception as error:
        # A distribution need not be named as its module is.
        if getattr(error, "name", None) == package and any(metadata.distributions(name=package)):
            return None
        advice = f"Install it with: {sys.executable} -m pip install {package}"
        return f"cannot import {package} ({type(error).__name__}: {error}). {advice}"
    return None


def main(packages: list[str]) -> None:
    # Ctrl-C reaches the whole process group, and the host decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "SIGUSR1"):
        interrupt_on(signal.SIGUSR1)
    die_with_host()
    del sys.argv[1:]
    channel = Channel()
    if lack := next(filter(None, map(lack_of, ["pandas", "pyarrow", *packages])), None):
        channel.send("fatal", lack)
        channel.receive()
        return
    sys.stdout, sys.stderr = printing_to(channel, 1), printing_to(channel, 2)

    def exchange(text: str) -> str:
        channel.send("reply", text)
        parts = channel.receive()
        return parts[0].decode() if parts else os._exit(0)

    session = Session(pandas=True, arrow=True, exchange=exchange)
    channel.send("ready")
    while parts := channel.receive():
        channel.send("reply", *session.handle(parts[0].decode(), parts[1:]))
    os._exit(0)
