#!/usr/bin/python3
"""check_layers.py FILE...: fails if a file includes one from a later layer than its own."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def read_layers() -> list[str]:
    declared = re.findall(r"set\(G1GC_LAYERS (.*)\)", (ROOT / "cmake/layers.cmake").read_text())
    return [*declared[0].split(), "cli"]


def faults(path: Path, layers: list[str]) -> Iterator[str]:
    own = path.resolve().relative_to(ROOT).parts[0]
    if own not in layers:
        return
    allowed = layers[:layers.index(own) + 1]
    for number, line in enumerate(path.read_text().splitlines(), 1):
        included = re.match(r'#\s*include "([^/"]*)/', line)
        if included and included[1] in [*layers, ".."] and included[1] not in allowed:
            yield f"{path}:{number}: {own}/ may not include {included[1]}/"


def main() -> None:
    layers = read_layers()
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name), layers)]
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
