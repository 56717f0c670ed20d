"""How names, figures and tables are written."""

from collections.abc import Iterable, Sequence

from .results import NotMeasured, Row, Timing

BACKENDS = {"hip": "HIP", "opencl": "OpenCL", "cpu": "Wavelane"}
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
NOTHING = "-"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
    if len(lines) == 1:
        raise NotMeasured("it has no rows")
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def device_name(label: str) -> str:
    backend, _, kib = label.partition("/")
    return BACKENDS.get(backend, backend) + (f", {kib} KiB" if kib else "")


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def count(number: int) -> str:
    """A long power of 2 or 10 is written as one."""
    for base, exponent in ((2, number.bit_length() - 1), (10, len(str(number)) - 1)):
        if number >= 10**6 and base**exponent == number:
            return f"{base}{str(exponent).translate(SUPERSCRIPTS)}"
    return f"{number:,}"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.4g} MiB"


def milliseconds(ms: float | None) -> str:
    if ms is None:
        return NOTHING
    return f"{ms:,.{4 if ms < 0.1 else 3 if ms < 10 else 1 if ms < 1000 else 0}f}"


def is_loss(speed: float) -> bool:
    return round(speed, 2) < 1


def multiple(speed: float | None) -> str:
    """A loss is in bold."""
    if speed is None:
        return NOTHING
    return f"**{speed:.2f} ×**" if is_loss(speed) else f"{speed:.2f} ×"


def time_of(timing: Timing | None) -> str:
    if timing is None:
        return NOTHING
    return "**failed**" if timing.failure else milliseconds(timing.ms)


def time_and_speed(row: Row, device: str) -> str:
    speed = row.speed(device)
    return time_of(row.timing(device)) + (f" ({multiple(speed)})" if speed else "")
