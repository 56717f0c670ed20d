#!/usr/bin/env python3
"""Makes tables and a chart of the results that scripts/compare-peers saves."""

import argparse
import contextlib
import json
from pathlib import Path

from performance import losses
from performance.chart import chart
from performance.headline import CHART
from performance.pages import BLOCKS, refreshed
from performance.results import FORMAT_VERSION, RACING_GPU_PARTS, NotMeasured, load, read_json

ROOT = Path(__file__).resolve().parent.parent
PUBLISHED = ROOT / "docs/performance.json"
PAGES = ("README.md", "docs/performance.md")


def docs(check: bool) -> None:
    def present(name: str) -> str:
        return (ROOT / name).read_text(encoding="utf-8") if (ROOT / name).exists() else ""

    results = load(PUBLISHED)
    problems: list[str] = []
    wanted = {page: refreshed(present(page), results, problems) for page in PAGES}
    try:
        wanted[CHART] = chart(results)
    except NotMeasured as reason:
        problems.append(f"The chart cannot be made: {reason}.")
    for name in (name for name in wanted if wanted[name] != present(name)):
        if check:
            problems.append(f"{name} is stale. Run scripts/report-performance.py docs.")
        else:
            (ROOT / name).write_text(wanted[name], encoding="utf-8", newline="\n")
            print(f"Wrote {name}.")
    if problems:
        raise SystemExit("\n".join(problems))


def show(path: Path) -> None:
    results = load(path)
    for name, block in BLOCKS.items():
        with contextlib.suppress(NotMeasured):
            print(f"## {name}\n\n{block(results).strip()}\n")


def behind(path: Path, parts: list[str], most: int) -> None:
    results = load(path)
    if unknown := set(parts) - results.keys():
        raise SystemExit(f"{path} has no part {', '.join(sorted(unknown))}")
    parts = parts or [part for part in RACING_GPU_PARTS if part in results] or list(results)
    print(f"## Behind a peer\n\n{losses.behind_peers(results, parts, most)}")
    with contextlib.suppress(NotMeasured):
        print(f"\n## Behind the copy rate\n\n{losses.behind_the_copy_rate(results, parts, most)}")
    print("", *losses.failures(results), sep="\n")


def publish(paths: list[Path]) -> None:
    parts = read_json(PUBLISHED)["parts"] if PUBLISHED.exists() else {}
    for name, part in (item for path in paths for item in read_json(path)["parts"].items()):
        earlier = parts.get(name, {"date": "", "rows": []})
        if part["date"] < earlier["date"]:
            print(f"Leaving out {name} of {part['date']}: the published one is later.")
        elif part != earlier:
            print(f"{name}: {len(part['rows'])} rows take the place of {len(earlier['rows'])}.")
            parts[name] = part
    published = {"format_version": FORMAT_VERSION, "parts": dict(sorted(parts.items()))}
    PUBLISHED.write_text(json.dumps(published, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    docs(check=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("show", help="prints a results file's tables")
    command.add_argument("path", type=Path, nargs="?", default=PUBLISHED)
    command.set_defaults(run=show)

    command = commands.add_parser("behind", help="lists the rows furthest behind a peer, and the copy rate")
    command.add_argument("path", type=Path, nargs="?", default=PUBLISHED)
    command.add_argument("--parts", nargs="+", default=[], help="by default, those of the GPU")
    command.add_argument("--most", type=int, default=15, help="rows in each list")
    command.set_defaults(run=behind)

    command = commands.add_parser(
        "publish", help="puts the latest of each part in docs/performance.json; then docs"
    )
    command.add_argument("paths", type=Path, nargs="+")
    command.set_defaults(run=publish)

    command = commands.add_parser("docs", help="makes the docs' tables and chart from docs/performance.json")
    command.add_argument("--check", action="store_true", help="writes nothing, and fails if they are stale")
    command.set_defaults(run=docs)

    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
