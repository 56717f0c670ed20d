"""The README's chart: a dot for each case, on a logarithmic axis of speed over the peer's."""

import math
from collections.abc import Iterator
from html import escape
from statistics import geometric_mean

from .headline import families
from .results import NotMeasured, Results
from .text import device_name

WIDTH, LEFT, RIGHT, TOP, BAND = 760, 250, 740, 56, 40
# Mid-tones, since a page's background may be light or dark.
INK, LOSS, COLOURS = "#777f89", "#e5484d", ("#2f81f7", "#d9822b")


def label(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{style and " " + style}>{escape(words)}</text>'
    )


def line(x: float, top: float, bottom: float, colour: str, style: str) -> str:
    return f'<path d="M{x:.1f} {top:.1f}V{bottom:.1f}" stroke="{colour}" {style}/>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}" fill-opacity="0.6"/>'


def legend(devices: list[tuple[str, str]]) -> Iterator[str]:
    for place, (device, colour) in enumerate(devices):
        yield dot(8 + 70 * place, 14, colour)
        yield label(17 + 70 * place, 18, device_name(device), style=f'fill="{colour}" font-weight="600"')
    yield label(LEFT, 18, "Speed over the peer's. A dot is one case, and a bar the geometric mean.")


def chart(results: Results) -> str:
    bands = list(families(results))
    devices = list(zip(results["fft"].whole_devices, COLOURS, strict=False))
    octaves = [math.log2(speed) for band in bands for device, _ in devices for speed in band.speeds(device)]
    if not octaves:
        raise NotMeasured("no row has both Wavelane's time and a peer's")
    least, most = min(min(octaves), -1) - 0.15, max(max(octaves), 1) + 0.15
    bottom = TOP + BAND * len(bands)

    def x_of(speed: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(speed) - least) / (most - least)

    level = x_of(1)
    shapes = [
        *legend(devices),
        f'<path d="M{LEFT} {TOP}H{level:.1f}V{bottom}H{LEFT}z" fill="{LOSS}" fill-opacity="0.1"/>',
        label(level - 8, TOP - 8, "slower", "end", f'fill="{LOSS}" font-weight="600"'),
        label(level + 8, TOP - 8, "faster", style='font-weight="600"'),
    ]
    for octave in range(math.ceil(least), math.floor(most) + 1):
        x = x_of(2.0**octave)
        shapes.append(line(x, TOP, bottom, INK, f'stroke-opacity="{0.25 if octave else 1}"'))
        shapes.append(
            label(x, bottom + 18, f"{2**octave} ×" if octave >= 0 else f"1/{2**-octave} ×", "middle")
        )
    for place, band in enumerate(bands):
        top = TOP + BAND * place
        shapes.append(f'<path d="M0 {top}H{RIGHT}" stroke="{INK}" stroke-opacity="0.25"/>')
        shapes.append(label(4, top + 17, band.title, style='font-weight="600"'))
        shapes.append(label(4, top + 33, f"against {band.peer}", style='font-size="12"'))
        for lane, (device, colour) in enumerate(devices):
            y = top + BAND * (lane + 1) / (len(devices) + 1)
            if speeds := band.speeds(device):
                shapes.extend(dot(x_of(speed), y, colour) for speed in speeds)
                shapes.append(line(x_of(geometric_mean(speeds)), y - 7, y + 7, colour, 'stroke-width="2.5"'))
    size = f'viewBox="0 0 {WIDTH} {bottom + 28}" width="{WIDTH}" height="{bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="{INK}">'
    return "\n".join([opening, "<title>Wavelane's speed over its peers'</title>", *shapes, "</svg>", ""])
