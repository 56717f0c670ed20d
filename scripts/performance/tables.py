"""The tables of each part."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from statistics import geometric_mean, median

from . import text
from .results import Part, Row, is_smooth, peer_names, speeds
from .text import NOTHING, capital, device_name, multiple, table, time_and_speed, time_of

Columns = dict[str, Callable[[Row], str]]

TRANSFORM: Columns = {"N": lambda row: row.input, "type": lambda row: row.element}
WORK: Columns = {"work": lambda row: f"{capital(row.work)}, {text.count(row.count)} {row.element}"}


def times(part: Part, rows: Sequence[Row], columns: Columns) -> str:
    """Each peer has a column, unless the rows have different peers."""
    names = peer_names(rows)
    if all(peer_names([row]) in (names, []) for row in rows):
        peers: Columns = {name: timer(name) for name in names}
    else:
        peers = {
            "peer": lambda row: ", ".join(peer_names([row])),
            "the peer's ms": lambda row: ", ".join(map(time_of, row.peers)),
        }
    columns = columns | peers
    return table(
        [*columns, *map(device_name, part.devices)],
        (
            [*(cell(row) for cell in columns.values()), *(time_and_speed(row, own) for own in part.devices)]
            for row in rows
        ),
    )


def timer(name: str) -> Callable[[Row], str]:
    return lambda row: time_of(row.timing(name))


def grouped(rows: Sequence[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def on_the_worst_data(part: Part, rows: Sequence[Row]) -> str:
    def cell(kinds: list[Row], device: str) -> str:
        def badness(row: Row) -> tuple[bool, float, float]:
            ms = ours.ms if (ours := row.timing(device)) else None
            return ms is None, -(row.speed(device) or 0), ms or 0

        row = max(kinds, key=badness)
        peer = "".join(f" against {time_of(peer)}" for peer in row.peers[:1])
        speed = f" ({multiple(speed)})" if (speed := row.speed(device)) else ""
        return f"{time_of(row.timing(device))}{peer}{speed}, {row.input}"

    return table(
        ["work", "peer", *map(device_name, part.devices)],
        (
            [work, ", ".join(peer_names(kinds)) or NOTHING, *(cell(kinds, device) for device in part.devices)]
            for work, kinds in grouped(rows, WORK["work"]).items()
        ),
    )


def statistics(part: Part) -> str:
    return on_the_worst_data(part, part.rows)


def statistics_call_to_result(part: Part) -> str:
    def on_host(row: Row) -> Row:
        return replace(row, timings=tuple(replace(timing, device_ms=None) for timing in row.timings))

    return on_the_worst_data(
        part, [on_host(row) for row in part.rows if row.work != "extrema left on the device"]
    )


def sort(part: Part) -> str:
    peer = peer_names(part.rows)[:1]
    groups = grouped(part.rows, lambda row: f"{capital(row.work)}, {row.element}") | {"All": list(part.rows)}
    return table(
        [f"speed over {', '.join(peer)}: geometric mean (the worst)", *map(device_name, part.devices)],
        (
            [
                title,
                *(
                    mean_and_worst([ratio for name in peer for ratio in speeds(rows, own, name)])
                    for own in part.devices
                ),
            ]
            for title, rows in sorted(groups.items(), key=lambda group: (group[0] == "All", group[0]))
        ),
    )


def skewed(part: Part) -> str:
    return times(part, part.rows, {"data": lambda row: f"{text.count(row.count)} {row.element}, {row.input}"})


def reductions(part: Part) -> str:
    return times(part, part.rows, WORK)


def transfers(part: Part) -> str:
    def work(row: Row) -> str:
        return f"{capital(row.work.split()[-1])} of {text.mebibytes(4 * row.count)}, {row.input}"

    return times(part, part.rows, {"work": work})


def resident(part: Part) -> str:
    work: Columns = {"work": lambda row: f"{WORK['work'](row)}, {row.input}"}
    return times(part, part.rows, work)


def jobs(part: Part) -> str:
    copies = part.doing("copy")
    rate = max(
        (row.bytes / own.ms for row in copies for own in row.timings if row.bytes and own.ms), default=None
    )

    def line(row: Row) -> list[str]:
        floor = row.bytes / rate if row.bytes and rate else None
        peer = min((peer for peer in row.peers if peer.ms), key=lambda peer: peer.ms or 0, default=None)

        def cell(device: str) -> str:
            ours = row.timing(device)
            if not (ours and ours.ms and floor):
                return time_of(ours)
            speed = f"; {multiple(ours.speed_over(peer))}" if peer else ""
            return f"{time_of(ours)} ({ours.ms / floor:.2f} floors{speed})"

        theirs = f"{time_of(peer)}, {peer.name}" if peer else NOTHING
        return [capital(row.name), text.milliseconds(floor), theirs, *map(cell, part.devices)]

    return table(
        ["job", "floor", "the fastest peer", *map(device_name, part.devices)],
        (line(row) for row in part.rows if row not in copies),
    )


def transforms(part: Part) -> str:
    return times(part, part.rows, TRANSFORM)


def worst_transforms(part: Part) -> str:
    def slowest(row: Row) -> float:
        return min((row.speed(device) or 0 for device in part.devices), default=0)

    return times(part, sorted(part.rows, key=slowest)[:8], TRANSFORM)


def mean_and_worst(ratios: Sequence[float]) -> str:
    return f"{multiple(geometric_mean(ratios))} ({multiple(min(ratios))})" if ratios else NOTHING


def error_ratios(rows: Sequence[Row], device: str, peer: str) -> list[float]:
    pairs = ((row.timing(device), row.timing(peer)) for row in rows)
    return [
        ours.error / theirs.error for ours, theirs in pairs if ours and ours.error and theirs and theirs.error
    ]


def error_cell(ratios: Sequence[float]) -> str:
    return f"{geometric_mean(ratios):.2f} ({max(ratios):.2f})" if ratios else NOTHING


def transform_means(part: Part) -> str:
    peers = peer_names(part.rows)
    smooth = [row for row in part.rows if all(is_smooth(int(n)) for n in row.input.split() if n.isdigit())]
    lines = []
    for peer in peers:
        for title, rows in (
            (f"Speed over {peer}'s", part.rows),
            ("The same, with no prime factor above 7", smooth),
        ):
            if rows:
                lines.append([title, *(mean_and_worst(speeds(rows, own, peer)) for own in part.devices)])
    for peer in peers if part.name == "fft" else []:
        errors = (error_cell(error_ratios(part.rows, own, peer)) for own in part.devices)
        lines.append([f"Error over {peer}'s", *errors])
    return table(
        [f"geometric mean of {len(part.rows)} cases (the worst)", *map(device_name, part.devices)], lines
    )


def planning(part: Part) -> str:
    def points(row: Row) -> int:
        return prod(int(word) for word in row.input.split() if word.isdigit())

    def cell(rows: list[Row], device: str) -> str:
        laps = [ours.ms for row in rows if (ours := row.timing(device)) and ours.ms]
        return f"{text.milliseconds(median(laps))} ({text.milliseconds(max(laps))})" if laps else NOTHING

    return table(
        ["median (the worst)", *map(device_name, part.devices)],
        (
            [
                f"{capital(work)}, {len(rows)} cases up to {text.count(max(map(points, rows)))} points",
                *(cell(rows, device) for device in part.devices),
            ]
            for work, rows in grouped(part.rows, lambda row: row.work).items()
        ),
    )


def cpu_fft_means(part: Part) -> str:
    peers, works = peer_names(part.rows), grouped(part.rows, lambda row: row.work)
    return table(
        ["geometric mean (the worst)", *(f"speed over {peer}'s" for peer in peers)],
        (
            [f"{work}, {len(rows)} cases", *(mean_and_worst(speeds(rows, "cpu", peer)) for peer in peers)]
            for work, rows in works.items()
        ),
    )


def cpu_fft(part: Part) -> str:
    peers, works = peer_names(part.rows), list(grouped(part.rows, lambda row: row.work))

    def cells(row: Row | None) -> list[str]:
        if row is None:
            return [NOTHING] * (1 + len(peers))
        return [time_of(row.timing("cpu")), *(multiple(row.speed("cpu", peer)) for peer in peers)]

    def line(rows: list[Row]) -> list[str]:
        by_work, ours = {row.work: row for row in rows}, rows[0].timing("cpu")
        route = ours.note if ours and ours.note else NOTHING
        return [
            rows[0].input,
            rows[0].element,
            route,
            *(cell for work in works for cell in cells(by_work.get(work))),
        ]

    titles = ([f"{work.removeprefix('FFT on ')}: ms", *(f"over {peer}" for peer in peers)] for work in works)
    cases = grouped(part.rows, lambda row: f"{row.input} {row.element}")
    return table(
        [*TRANSFORM, "route", *(title for group in titles for title in group)], map(line, cases.values())
    )


def cpu_reductions(part: Part) -> str:
    elements = list(grouped(part.rows, lambda row: row.element))

    def line(work: str, rows: list[Row]) -> list[str]:
        shares = {
            row.element: multiple(speed) if (speed := row.speed("cpu")) else "**failed**" for row in rows
        }
        return [capital(work), *(shares.get(element, NOTHING) for element in elements)]

    by_work = [row for rows in grouped(part.rows, lambda row: row.work).values() for row in rows]
    lines = [line(*group) for group in grouped(by_work, lambda row: f"{row.work}, {row.input}").items()]
    shares = table(["speed over the plain read's", *elements], lines)
    rates = [row.bytes / peer.ms / 1e6 for row in part.rows for peer in row.peers if row.bytes and peer.ms]
    return (
        f"{shares}\n\nEach call reads {text.mebibytes(part.rows[0].bytes or 0)}. The plain read ran at "
        f"{min(rates):.1f} to {max(rates):.1f} GB/s, with a median of {median(rates):.1f}."
    )
