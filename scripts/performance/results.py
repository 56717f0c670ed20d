"""The results file, as benches/src/bin/compare/results.rs writes it."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
TRANSFORM_PARTS = ("fft", "shapes", "random", "mixed", "cpu-fft")
RACING_GPU_PARTS = (
    "statistics",
    "skewed",
    "sort",
    "reductions",
    "transfers",
    "jobs",
    "signal",
    *TRANSFORM_PARTS[:-1],
)


class NotMeasured(Exception):
    """The results lack what a table needs."""


@dataclass(frozen=True)
class Timing:
    name: str
    is_peer: bool
    device_ms: float | None = None
    host_ms: float | None = None
    error: float | None = None
    note: str | None = None
    failure: str | None = None

    @property
    def ms(self) -> float | None:
        return self.device_ms or self.host_ms

    def speed_over(self, peer: "Timing | None") -> float | None:
        """Both sides are on one clock: the device's if both have it."""
        if peer:
            for ours, theirs in ((self.device_ms, peer.device_ms), (self.host_ms, peer.host_ms)):
                if ours and theirs:
                    return theirs / ours
        return None


@dataclass(frozen=True)
class Row:
    work: str
    element: str
    input: str
    count: int
    timings: tuple[Timing, ...]
    bytes: int | None = None
    failure: str | None = None

    @property
    def name(self) -> str:
        return f"{self.work}, {self.element}, {self.input}"

    @property
    def peers(self) -> list[Timing]:
        return [timing for timing in self.timings if timing.is_peer]

    def timing(self, name: str) -> Timing | None:
        return next((timing for timing in self.timings if timing.name == name), None)

    def speed(self, device: str, peer: str | None = None) -> float | None:
        """Wavelane's speed as a multiple of that peer's, or of the first peer's."""
        ours = self.timing(device)
        theirs = self.timing(peer) if peer else next(iter(self.peers), None)
        return ours.speed_over(theirs) if ours else None


@dataclass(frozen=True)
class Part:
    name: str
    date: str
    setup: dict[str, Any]
    rows: list[Row]

    @property
    def devices(self) -> list[str]:
        return [device["label"] for device in self.setup["devices"]]

    @property
    def whole_devices(self) -> list[str]:
        """Those whose local memory is not capped."""
        return [device for device in self.devices if "/" not in device]

    def doing(self, *works: str) -> list[Row]:
        return [row for row in self.rows if row.work in works]


class Results(dict[str, Part]):
    def __missing__(self, part: str) -> Part:
        raise NotMeasured(f"the part {part} has not been measured")


def read_json(path: Path) -> dict[str, Any]:
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from None
    if not isinstance(saved, dict) or saved.get("format_version") != FORMAT_VERSION:
        raise SystemExit(f"{path} is not a results file of format {FORMAT_VERSION}")
    return saved


def load(path: Path) -> Results:
    def row(saved: dict[str, Any]) -> Row:
        timings = tuple(Timing(**timing) for timing in saved.pop("timings"))
        return Row(timings=timings, **saved)

    return Results(
        (name, Part(name, part["date"], part["setup"], [row(saved) for saved in part["rows"]]))
        for name, part in read_json(path)["parts"].items()
    )


def peer_names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(peer.name for row in rows for peer in row.peers))


def speeds(rows: Iterable[Row], device: str, peer: str | None = None) -> list[float]:
    return [speed for row in rows if (speed := row.speed(device, peer))]


def is_smooth(length: int) -> bool:
    """Whether no prime factor is above 7."""
    while (common := math.gcd(length, 2 * 3 * 5 * 7)) > 1:
        length //= common
    return length == 1
