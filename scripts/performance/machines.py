"""Where and how the parts were measured."""

from typing import Any

from .results import Part, Results
from .text import device_name, table


def hardware(part: Part) -> str:
    """The cards, or the processor."""
    return ", ".join(dict.fromkeys(device["name"] for device in part.setup["devices"]))


def drivers(device: dict[str, Any]) -> str:
    versions = [f"{piece} {device[piece]}" for piece in ("driver", "runtime", "compiler") if device[piece]]
    return f"{device_name(device['label'])} on {device['platform']} ({', '.join(versions)})"


def machines(results: Results) -> str:
    """Parts that had the same hardware, drivers and day share a row."""
    groups: dict[tuple[str, ...], list[Part]] = {}
    for part in results.values():
        setup = part.setup
        host = f"{setup['processor']}, {setup['threads']} threads"
        machine = host if part.devices == ["cpu"] else f"{hardware(part)}; host: {host}"
        build = f"Wavelane {setup['wavelane']}" + ("" if setup["optimised"] else ", **a debug build**")
        versions = " ".join(sorted({str(device["driver"]) for device in setup["devices"]}))
        groups.setdefault((machine, part.date[:10], build, versions), []).append(part)

    def line(key: tuple[str, ...], parts: list[Part]) -> list[str]:
        machine, date, build, _ = key
        devices = (device for part in parts for device in part.setup["devices"])
        ours = [
            drivers(device) for device in devices if device["label"] != "cpu" and "/" not in device["label"]
        ]
        peers = [f"{peer['name']} {peer['version']}" for part in parts for peer in part.setup["peers"]]
        names = ", ".join(f"`{part.name}`" for part in parts)
        return [
            names,
            date,
            machine,
            "; ".join(dict.fromkeys([build, *ours])),
            ", ".join(dict.fromkeys(peers)),
        ]

    lines = [line(*group) for group in groups.items()]
    return table(["parts", "date", "machine", "software", "peers"], sorted(lines, reverse=True))


def method(part: Part) -> str:
    setup, sentences = part.setup, [part.setup["method"]]
    if (runs := setup["protocol"]["runs"]) > 1:
        sentences.append(f"Each time is the median of {runs} warm runs.")
    if "seed" in setup:
        sentences.append(f"The seed is {setup['seed']}.")
    if setup["shrink"] > 1:
        sentences.append(f"**The data is 1/{setup['shrink']} of its usual size.**")
    return " ".join(sentences)
