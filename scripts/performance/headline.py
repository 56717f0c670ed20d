"""The README's table, and the families of rows that its chart shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from . import machines, tables
from .results import NotMeasured, Results, Row, peer_names, speeds
from .text import device_name, table

CHART = "docs/performance.svg"

# The title, part and works of each family; with no works, the whole part.
FAMILIES = (
    ("Batches of FFTs", "fft"),
    ("FFTs of random lengths", "random"),
    ("Real, 2-D, 3-D and single FFTs", "shapes"),
    ("FFTs of random shapes", "mixed"),
    ("Convolution and FIR filters", "signal", "circular convolution", "FIR filter"),
    ("Spectrogram and Welch", "signal", "spectrogram", "Welch's spectrum"),
    ("Min and max with indices", "statistics", "extrema", "extrema by a key"),
    ("Min, max, mean and deviation", "statistics", "moments"),
    ("Seven statistics, exact quartiles", "statistics", "seven statistics"),
    (
        "The seven for each group",
        "statistics",
        "seven statistics of 5 groups",
        "seven statistics of 10,000 groups",
    ),
    ("The seven, over types and kinds of data", "skewed"),
    ("Sort of keys and of pairs", "sort"),
    ("ULP mask", "reductions", "4-ULP mask"),
    ("Comparing bf16 tensors", "jobs", "comparison"),
    ("Moments along an axis", "jobs", "min, max, mean and deviation"),
    ("Quartiles along an axis", "jobs", "quartiles"),
    ("Top-k", "jobs", "top 5", "top 50", "top 100"),
    ("Sort of rows, with indices", "jobs", "sort with indices"),
    ("Cumulative sum", "jobs", "cumulative sum"),
)


@dataclass(frozen=True)
class Family:
    title: str
    peer: str
    rows: list[Row]

    def speeds(self, device: str) -> list[float]:
        return speeds(self.rows, device, self.peer)


def families(results: Results) -> Iterator[Family]:
    for title, part, *works in FAMILIES:
        if part not in results:
            continue
        rows = results[part].doing(*works) if works else results[part].rows
        if not (peers := peer_names(rows)):
            raise NotMeasured(f"no peer has been timed on {title}")
        for peer in peers if part == "fft" else peers[:1]:
            yield Family(title, peer, rows)


def headline(results: Results) -> str:
    fft = results["fft"]
    devices = fft.whole_devices
    speed_table = table(
        ["speed: geometric mean (the worst case)", "peer", *map(device_name, devices)],
        (
            [family.title, family.peer, *(tables.mean_and_worst(family.speeds(device)) for device in devices)]
            for family in families(results)
        ),
    )
    peer = peer_names(fft.rows)[0]
    errors = [ratio for device in devices for ratio in tables.error_ratios(fft.rows, device, peer)]
    cards = dict.fromkeys(machines.hardware(results[part]) for _, part, *_ in FAMILIES if part in results)
    on_nvidia = any(
        (device["label"], device["platform"]) == ("hip", "nvidia") for device in fft.setup["devices"]
    )
    return "\n\n".join(
        [
            f"Measured on {' and '.join(cards)}, beside each peer in the same run. Losses are in bold."
            + (
                "\nThe HIP column is HIP on NVIDIA, through CUDA, and not on an AMD card."
                if on_nvidia
                else ""
            ),
            speed_table,
            f'<img src="{CHART}" width="760" alt="The speed of every case in the table, as a multiple of its peer\'s">',
            *([f"The FFT's error is {geometric_mean(errors):.2f} of {peer}'s."] if errors else []),
        ]
    )
