#!/usr/bin/python3
"""Measures libg1gc beside its peers in one run, and holds it to the targets in cases.py.

Every ratio is peer / ours, so more is better. Each group leaves its medians (GROUP.json), a table
(GROUP.md) and a chart (GROUP.svg). The group `growth` draws a real leak over time. Exits with 1 if
a target is missed, or if a program crashes or changes its output.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import charts
from cases import CASES, SUITES, Case, Env, Suite
from measure import (OURS, Row, contest, environment_of, execute, resident_bytes, run_case,
                     run_workload, warm_memory)

ROOT = Path(__file__).resolve().parents[1]
WORKLOADS = ROOT / "tests/workloads"


@dataclass
class Group:
    build: Path
    runs: int
    rows: dict[str, Row] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    table: list[str] = field(default_factory=list)
    misses: int = 0

    def say(self, *cells: str) -> None:
        self.table.append(f"| {' | '.join(cells)} |")
        print(self.table[-1], flush=True)

    def fail(self, label: str, who: str) -> None:
        self.misses += 1
        self.say(label, f"{who} FAILED", "", "", "", "")

    def judge(self, label: str, key: str, ours: float, peer: tuple[float, str],
              target: float | None) -> None:
        ratio = peer[0] / ours
        missed = target is not None and ratio < target
        self.misses += missed
        self.keys += [key] * (key not in self.keys)
        self.say(label, key, f"{ours:.1f}", f"{peer[0]:.1f} ({peer[1]})", f"{ratio:.2f}x",
                 "" if target is None else f"{target:g}x{', MISSED' * missed}")

    def contenders(self, settings: Env, peers: Iterable[str]) -> dict[str, Env]:
        return ({OURS: environment_of(OURS, self.build) | settings}
                | {peer: environment_of(peer, self.build) for peer in peers})

    def measure_case(self, case: Case) -> None:
        row = contest(partial(run_case, case, self.build),
                      self.contenders(case.settings, case.peers), self.runs)
        self.rows[case.label] = row
        ours = row[OURS]
        peers = {name: figures for name in case.peers if (figures := row[name])}
        if not ours or not peers:
            return self.fail(case.label, "every peer" if ours else OURS)
        for key, target in case.targets.items():
            best = min((figures[key], name) for name, figures in peers.items())
            self.judge(case.label, key, ours[key], best, target)

    def measure_suite(self, suite: Suite) -> None:
        for script in sorted((WORKLOADS / suite.folder).glob("*.sh")):
            print(f"measuring {script.stem}", file=sys.stderr, flush=True)
            expected = execute([str(script)], {})
            if expected is None:
                sys.exit(f"{script} fails under glibc; see the packages on its second line")
            row = contest(partial(run_workload, script, expected),
                          self.contenders(suite.settings, suite.targets), self.runs)
            self.rows[script.stem] = row
            if not row[OURS]:
                self.fail(script.stem, OURS)
        for peer, targets in suite.targets.items():
            pairs = [(ours, theirs) for row in self.rows.values()
                     if (ours := row[OURS]) and (theirs := row[peer])]
            if not pairs:
                self.fail("every program", peer)
                continue
            for key, target in targets.items():
                our_mean, their_mean = (statistics.geometric_mean(figures[key] for figures in side)
                                        for side in zip(*pairs))
                self.judge(f"mean of {len(pairs)} programs", key, our_mean, (their_mean, peer),
                           target)

    def measure(self, name: str, output: Path) -> None:
        self.say("Case", "Figure", OURS, "Peer", "Ratio", "Target")
        self.say(*["---"] * 6)
        if name in SUITES:
            self.measure_suite(SUITES[name])
        for case in CASES.get(name, []):
            self.measure_case(case)
        (output / f"{name}.json").write_text(json.dumps(self.rows, indent=1) + "\n")
        (output / f"{name}.md").write_text("\n".join(self.table) + "\n")
        if self.keys:
            charts.draw_group(self.rows, self.keys, output / f"{name}.svg")


def trace_growth(env: Env) -> list[tuple[float, float]]:
    """Seconds and resident MiB of jq while it leaks."""
    warm_memory()
    prefix = ["sh", "-c", 'echo $$ && exec env "$@"', "-", *(f"{k}={v}" for k, v in env.items())]
    points = []
    with subprocess.Popen([str(WORKLOADS / "leaky/jq.sh"), *prefix],
                          stdout=subprocess.PIPE) as script:
        assert script.stdout
        pid, start = int(script.stdout.readline()), time.monotonic()
        try:
            while resident := resident_bytes(pid):
                points.append((time.monotonic() - start, resident / (1 << 20)))
                time.sleep(0.02)
        except (FileNotFoundError, ProcessLookupError):
            pass
        script.stdout.read()
    if script.returncode != 0:
        sys.exit("jq failed")
    # The last sample may fall in the middle of its exit.
    return points[:-1]


def main() -> int:
    names = [*CASES, *SUITES, "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP",
                        help=f"all by default: {', '.join(names)}")
    parser.add_argument("--runs", type=int, default=3, help="rounds per median; 3 by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build directory")
    parser.add_argument("--output", type=Path, help="BUILD/bench/results by default")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(names):
        parser.error(f"no group is called {min(unknown)}; choose from {', '.join(names)}")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    build = args.build.resolve()
    output = args.output or build / "bench/results"
    output.mkdir(parents=True, exist_ok=True)

    misses = 0
    for name in args.groups or names:
        print(f"\n## {name}\n")
        if name == "growth":
            curves = {one: trace_growth(environment_of(one, build)) for one in ("glibc", OURS)}
            charts.draw_growth(curves, "jq, unmodified, with a real leak", output / "growth.svg")
        else:
            group = Group(build, args.runs)
            group.measure(name, output)
            misses += group.misses
    print(f"\n{misses} missed or failed. The results are in {output}")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
