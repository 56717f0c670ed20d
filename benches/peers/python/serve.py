"""The loop of a peer in Python. The protocol is that of ../serve.h, with any number of slots.

    prepare WORK TYPE ROWS COLUMNS AXIS K SLOT...

Each input is a row-major matrix, from the start of its slot. The output is each of the work's results in turn.
"""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

# An array of the peer's own library, which is not installed where the types are checked.
Array = Any
Work = Callable[[], Sequence[Array]]


@dataclass(frozen=True)
class Job:
    work: str
    element: str
    shape: tuple[int, ...]
    axis: int
    k: int
    slots: list[int]

    @classmethod
    def of(cls, words: Sequence[str]) -> "Job":
        rows, columns, axis, k, *slots = map(int, words[2:])
        # Both libraries have their fastest paths for a line that is the whole array.
        if (rows, axis) == (1, 1):
            return cls(words[0], words[1], (columns,), 0, k, slots)
        return cls(words[0], words[1], (rows, columns), axis, k, slots)


def arithmetic(a: Array, b: Array) -> Array:
    return (a * b + 0.5) * (a - b) + (a * a - b * 0.25) * 3


def squared_error(a: Array, b: Array) -> Array:
    return ((abs(a - b) / 2) ** 2).sum()


class Peer(ABC):
    @abstractmethod
    def description(self) -> tuple[str, ...]:
        """The device, and then each library and its version."""

    @abstractmethod
    def upload(self, data: bytearray) -> Array:
        """The bytes, on the device."""

    @abstractmethod
    def prepare(self, job: Job, inputs: Sequence[Array]) -> Work:
        """The call to time. Memory that earlier work left idle is given back first."""

    @abstractmethod
    def time(self, work: Callable[[], None]) -> float:
        """Milliseconds on the clock of whatever does the work."""

    @abstractmethod
    def as_bytes(self, result: Array, axis: int | None) -> Array:
        """A result on the device, with the `axis` moved to the end if one is given."""

    @abstractmethod
    def download(self, data: Array) -> bytes:
        """Some of those bytes, on the host."""


class Session:
    def __init__(self, peer: Peer, commands: BinaryIO) -> None:
        self.peer, self.commands = peer, commands
        self.slots: dict[int, Array] = {}
        self.prepared: tuple[Job, Work] | None = None
        self.results: Sequence[Array] = []
        self.output: list[Array] = []

    def run(self) -> None:
        if self.prepared is None:
            raise ValueError("nothing is prepared")
        self.results = self.prepared[1]()

    def download(self, offset: int, size: int) -> bytes:
        if self.prepared and not self.output:
            job = self.prepared[0]
            # Each line of such a result is then in one piece.
            axis = job.axis if job.work in ("sort", "top-k", "cumsum") else None
            self.output = [self.peer.as_bytes(result, axis) for result in self.results]
        for data in self.output:
            if offset + size <= len(data):
                return self.peer.download(data[offset : offset + size])
            offset -= len(data)
            if offset < 0:
                break
        raise ValueError("those bytes are not within one result")

    def answer(self, words: Sequence[str]) -> bytes:
        match words:
            case ["upload", slot, size]:
                self.slots[int(slot)] = self.peer.upload(bytearray(self.commands.read(int(size))))
            case ["prepare", *arguments]:
                job, self.prepared, self.results, self.output = Job.of(arguments), None, [], []
                self.prepared = job, self.peer.prepare(job, [self.slots[slot] for slot in job.slots])
            case ["run", _]:
                # The last results go back to the library's pool, so that the call allocates nothing.
                self.results, self.output = [], []
                return f"ok {self.peer.time(self.run)}\n".encode()
            case ["download", offset, size]:
                return b"ok\n" + self.download(int(offset), int(size))
            case _:
                raise ValueError(f"unknown command {' '.join(words)}")
        return b"ok\n"


def serve(start: Callable[[], Peer]) -> None:
    # Whatever a library prints goes to standard error, and not among the answers.
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)
        try:
            session = Session(start(), sys.stdin.buffer)
            answers.write(("ok " + "\t".join(session.peer.description()) + "\n").encode())
            answers.flush()
            for line in session.commands:
                answers.write(session.answer(line.decode().split()))
                answers.flush()
        except Exception as error:
            answers.write(f"error {' '.join(repr(error).split())}\n".encode())
            raise SystemExit(1) from error
