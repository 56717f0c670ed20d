"""The rows that are furthest behind their peers or the copy rate, and those that failed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .results import RACING_GPU_PARTS, TRANSFORM_PARTS, Part, Results, Row, Timing
from .text import NOTHING, capital, count, device_name, is_loss, multiple, table, time_of


@dataclass(frozen=True)
class Standing:
    """One device in one row, beside the fastest of that row's peers."""

    part: Part
    row: Row
    ours: Timing
    peer: Timing
    speed: float
    share_of_copy: float | None

    @property
    def has_shape(self) -> bool:
        """Whether the row's input is a shape, and not a kind of data."""
        return self.part.name in (*TRANSFORM_PARTS, "transfers", "jobs", "signal")

    @property
    def subject(self) -> tuple[str, ...]:
        """The same for every device, and for every kind of data."""
        return self.part.name, self.row.work, self.row.element, self.row.input if self.has_shape else ""

    @property
    def label(self) -> str:
        row = self.row
        return row.name if self.has_shape else f"{row.work}, {count(row.count)} {row.element}, {row.input}"


def copy_rate(results: Results, part: Part) -> float | None:
    """The bytes that the fastest copy reads and writes in a millisecond: the part's own, if it has one."""
    rows = part.doing("copy") or (results["transfers"].doing("copy") if "transfers" in results else [])
    return max(
        (row.bytes / copy.ms for row in rows for copy in row.timings if row.bytes and copy.ms), default=None
    )


def standings(results: Results, parts: Sequence[str]) -> Iterator[Standing]:
    for part in (results[name] for name in parts if name in results):
        rate = copy_rate(results, part) if part.name in RACING_GPU_PARTS else None
        for row in part.rows:
            for ours in (timing for timing in row.timings if timing.name in part.whole_devices):
                if rivals := [(speed, peer) for peer in row.peers if (speed := ours.speed_over(peer))]:
                    speed, peer = min(rivals, key=lambda rival: rival[0])
                    share = row.bytes / ours.ms / rate if row.bytes and ours.ms and rate else None
                    yield Standing(part, row, ours, peer, speed, share)


def listing(worst_first: Sequence[Standing], most: int) -> str:
    worst: dict[tuple[str, ...], Standing] = {}
    for standing in worst_first:
        worst.setdefault(standing.subject, standing)
    return table(
        ["row", "through", "ms", "fastest peer", "its ms", "speed", "share of the copy rate"],
        (
            [
                capital(one.label),
                device_name(one.ours.name),
                time_of(one.ours),
                one.peer.name,
                time_of(one.peer),
                multiple(one.speed),
                f"{one.share_of_copy:.0%}" if one.share_of_copy else NOTHING,
            ]
            for one in list(worst.values())[:most]
        ),
    )


def behind_peers(results: Results, parts: Sequence[str], most: int) -> str:
    every = sorted(standings(results, parts), key=lambda standing: standing.speed)
    losses = [standing for standing in every if is_loss(standing.speed)]
    far = sum(standing.speed < 0.9 for standing in losses)
    tally = f"Wavelane is slower than the fastest peer in {len(losses)} of {len(every)} timings"
    return f"{tally}, and under 0.9 × in {far}.\n\n{listing(losses, most)}" if losses else f"{tally}."


def behind_the_copy_rate(results: Results, parts: Sequence[str], most: int) -> str:
    rated = [standing for standing in standings(results, parts) if standing.share_of_copy]
    return listing(sorted(rated, key=lambda standing: standing.share_of_copy or 0), most)


def failures(results: Results) -> list[str]:
    return [
        f"- **Failed:** {row.name}, {who}: {failure}"
        for part in results.values()
        for row in part.rows
        for who, failure in [
            ("the whole row", row.failure),
            *((one.name, one.failure) for one in row.timings),
        ]
        if failure
    ]
