"""The generated blocks of the docs. Each stands between `<!-- generated: NAME -->` and `<!-- end -->`."""

import re
import textwrap
from collections.abc import Callable

from . import losses, machines, tables
from .headline import headline
from .results import RACING_GPU_PARTS, NotMeasured, Part, Results

Block = Callable[[Results], str]
MARKED = re.compile(r"^<!-- generated: (\S+) -->\n.*?^<!-- end -->$", re.MULTILINE | re.DOTALL)
LOSSES_SHOWN = 10


def method(part: Part) -> str:
    return textwrap.fill(machines.method(part), 120, break_on_hyphens=False)


def of(part: str, *pieces: Callable[[Part], str]) -> Block:
    return lambda results: "\n\n".join(piece(results[part]) for piece in pieces)


def worst_rows(results: Results) -> str:
    if not results.keys() & RACING_GPU_PARTS:
        raise NotMeasured("nothing has been measured on a GPU")
    behind = losses.behind_peers(results, RACING_GPU_PARTS, LOSSES_SHOWN)
    return f"{behind}\n\n" + "\n".join(losses.failures(results))


BLOCKS: dict[str, Block] = {
    "machines": machines.machines,
    "statistics": of("statistics", method, tables.statistics),
    "call-to-result": of("statistics", tables.statistics_call_to_result),
    "skewed": of("skewed", method, tables.skewed),
    "sort": of("sort", method, tables.sort),
    "reductions": of("reductions", method, tables.reductions),
    "transfers": of("transfers", method, tables.transfers),
    "resident": of("resident", method, tables.resident),
    "jobs": of("jobs", method, tables.jobs),
    "signal": of("signal", method, tables.jobs),
    "fft-means": of("fft", tables.transform_means),
    "fft": of("fft", method, tables.transforms),
    "random": of("random", method, tables.transform_means),
    "mixed": of("mixed", method, tables.transform_means, tables.worst_transforms),
    "shapes": of("shapes", method, tables.transforms),
    "planning": of("planning", method, tables.planning),
    "cpu-reductions": of("cpu-reductions", method, tables.cpu_reductions),
    "cpu-jobs": of("cpu-jobs", method, tables.jobs),
    "cpu-signal": of("cpu-signal", method, tables.jobs),
    "cpu-fft": of("cpu-fft", method, tables.cpu_fft_means, tables.cpu_fft),
    "losses": worst_rows,
    "headline": headline,
}


def refreshed(page: str, results: Results, problems: list[str]) -> str:
    """A block that cannot be made is left as it is, and named in `problems`."""

    def refresh(marked: re.Match[str]) -> str:
        name = marked[1]
        if name not in BLOCKS:
            problems.append(f"There is no block named {name}.")
            return marked[0]
        try:
            return f"<!-- generated: {name} -->\n\n{BLOCKS[name](results).strip()}\n\n<!-- end -->"
        except NotMeasured as reason:
            problems.append(f"The block {name} cannot be made: {reason}.")
            return marked[0]

    return MARKED.sub(refresh, page)
