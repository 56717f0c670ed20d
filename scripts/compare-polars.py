#!/usr/bin/env python3
"""Times `wavelane stats --device cpu` beside Polars, on a weather file repeated many times.

Wavelane's time is that of its whole process. Polars' is that of its query alone, with the faster
of its two engines. The two take turns, and their results must agree. Needs Linux and `pip install polars`.
"""

import argparse
import json
import math
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, Literal

Engine = Literal["in-memory", "streaming"]
Rows = dict[str, dict[str, Any]]

ENGINES: tuple[Engine, ...] = ("in-memory", "streaming")
STATISTICS = ("count", "min", "max", "mean", "std", "q1", "median", "q3")


def run_polars(path: Path, by_station: bool, engine: Engine) -> tuple[float, Rows]:
    """Returns the query's seconds, and the statistics of each station or of all."""
    import polars as pl  # type: ignore[import-not-found, unused-ignore]

    start = time.perf_counter()
    calendar = dict.fromkeys(("year", "month", "day", "time"), pl.Int32)
    schema = {"station": pl.String, **calendar, "temperature": pl.Float64}
    table = pl.scan_csv(path, separator=" ", has_header=False, schema=schema, quote_char=None)
    value = pl.col("temperature")
    quartiles = [value.quantile(share, "linear") for share in (0.25, 0.5, 0.75)]
    results = [value.count(), value.min(), value.max(), value.mean(), value.std(ddof=0), *quartiles]
    named = dict(zip(STATISTICS, results, strict=True))
    query = table.group_by("station").agg(**named) if by_station else table.select(**named)
    rows = query.collect(engine=engine).to_dicts()
    return time.perf_counter() - start, {row.get("station", ""): row for row in rows}


def run_wavelane(binary: Path, path: Path, by_station: bool) -> tuple[float, Rows, int]:
    """Returns the process's seconds, its statistics, and its peak resident bytes."""
    command = [str(binary), "stats", str(path), "--device", "cpu", "--format", "json"]
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command + ["--by", "station"] * by_station, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"wavelane ended with status {process.returncode}")
        output.seek(0)
        result = json.load(output)
    rows = {group["key"][0]: group for group in result["groups"]} if by_station else {"": result}
    return seconds, rows, usage.ru_maxrss * 1024


def expect_agreement(ours: Rows, theirs: Rows) -> None:
    if ours.keys() != theirs.keys():
        raise SystemExit(f"the groups differ: {sorted(ours)} and {sorted(theirs)}")
    for key, row in ours.items():
        for name in STATISTICS:
            if not math.isclose(row[name], theirs[key][name], rel_tol=1e-9):
                raise SystemExit(f"{key} {name}: {row[name]} and {theirs[key][name]}")


def race(binary: Path, path: Path, by_station: bool, runs: int) -> str:
    """Returns a row of the table. The first run of each side warms it, and does not count."""
    ours: list[float] = []
    theirs: dict[Engine, list[float]] = {engine: [] for engine in ENGINES}
    peak = 0
    # Polars has a process of its own, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as peer:
        for _ in range(runs + 1):
            seconds, result, resident = run_wavelane(binary, path, by_station)
            ours.append(seconds)
            peak = max(peak, resident)
            for engine, times in theirs.items():
                seconds, expected = peer.submit(run_polars, path, by_station, engine).result()
                times.append(seconds)
                expect_agreement(result, expected)
    rows = sum(row["count"] for row in result.values())
    own = statistics.median(ours[1:])
    best = min(statistics.median(times[1:]) for times in theirs.values())
    cells = [f"{rows:,}", "by station" if by_station else "plain", f"{own:.3f}", f"{best:.3f}"]
    cells += [f"{best / own:.2f} ×", f"{own / rows * 1e9:.1f}", f"{peak / 2**20:.0f}", f"{peak / rows:.1f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="lines of `station year month day HHMM temperature`")
    parser.add_argument("--binary", type=Path, default=Path("target/release/wavelane"))
    parser.add_argument("--repeats", type=int, nargs="+", default=[100, 300, 1000])
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()

    lines = arguments.file.read_bytes().rstrip() + b"\n"
    print("| rows | query | Wavelane, s | Polars, s | speed | ns a row | peak MiB | bytes a row |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "repeated.txt"
        for repeats in arguments.repeats:
            with path.open("wb") as file:
                file.writelines([lines] * repeats)
                file.flush()
                os.fsync(file.fileno())
            for by_station in (False, True):
                print(race(arguments.binary, path, by_station, arguments.runs), flush=True)


if __name__ == "__main__":
    main()
