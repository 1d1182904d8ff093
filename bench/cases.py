"""What is measured, beside which peers, and the ratio (peer / ours) that each figure must reach."""

from dataclasses import dataclass, field

Env = dict[str, str]
Targets = dict[str, float | None]  # None shows a figure and holds it to nothing.

MALLOCS = ("glibc", "jemalloc", "mimalloc", "tcmalloc")


@dataclass
class Case:
    """One of programs/, held against the best of its peers."""
    command: str
    targets: Targets
    peers: tuple[str, ...] = ("boehm",)
    settings: Env = field(default_factory=dict)
    one_cpu: bool = False
    huge_pages: bool = True

    @property
    def label(self) -> str:
        notes = [f"{name}={value}" for name, value in self.settings.items()]
        notes += ["one CPU"] * self.one_cpu + ["no huge pages"] * (not self.huge_pages)
        return ", ".join([self.command, *notes])


@dataclass
class Suite:
    """A folder of tests/workloads, held against each peer by the geometric mean."""
    folder: str
    targets: dict[str, Targets]
    settings: Env = field(default_factory=dict)


SHOWN: Targets = {"time_ms": None, "peak_mib": None}

CASES: dict[str, list[Case]] = {
    "gc": [
        Case("trees 20 1", {"time_ms": 3, "peak_mib": 1}),
        Case("trees 20 2", {"time_ms": 3, "peak_mib": 1}),
        Case("server 1024 12", {"time_ms": 2.5, "max_stall_ms": 25, "peak_mib": 1.4}),
        Case("server 64 12", {"time_ms": 2.5, "max_stall_ms": 3, "peak_mib": 1}),
        Case("server 1024 12 100", {"time_ms": 2, "max_stall_ms": 20, "peak_mib": 1.2}),
    ],
    "barriers": [
        Case("server 1024 12", {"time_ms": 1.5, "max_stall_ms": 10, "peak_mib": 1},
             settings={"G1GC_BARRIER": "none"}),
        Case("server 1024 12", {"time_ms": 2, "max_stall_ms": 10, "peak_mib": 1.2},
             ("boehm-incremental",), {"G1GC_BARRIER": "mprotect"}),
    ],
    "mark": [
        Case("mark tree", {"time_ms": 1.5}),
        Case("mark random", {"time_ms": 2.5}),
        Case("mark text", {"time_ms": 2.5}),
    ],
    "fragment": [Case("fragment", {"time_ms": 2, "end_mib": 1.4})],
    "compact": [Case("fragment", {"time_ms": 1.5, "end_mib": 4}, settings={"G1GC_COMPACT": "on"})],
    "churn": [Case(f"churn {pattern}", {"time_ms": 0.9}, MALLOCS)
              for pattern in ("pairs", "window", "handoff", "grow")],
    "entries": [Case(f"wide {entry}", SHOWN, MALLOCS)
                for entry in ("calloc", "realloc", "aligned", "sized_delete")],
    "sizes": [Case(f"wide size {size}", SHOWN, MALLOCS)
              for size in (0, 64, 1 << 12, 1 << 16, 1 << 20, 1 << 25, 1 << 30)],
    "threads": [Case(f"wide {case}", SHOWN, MALLOCS)
                for case in ("threads 1", "threads 16", "threads 256", "thread_creation")],
    "processes": [
        Case("wide process_creation 1000", {"time_ms": None, "child_kib": None}, MALLOCS),
        Case("wide fork 100", {"time_ms": None}, MALLOCS),
        Case("wide fork 1000", {"time_ms": None}, MALLOCS),
    ],
    "burdens": [Case(f"wide {burden} {usual * scale}", SHOWN, ("glibc", "boehm"))
                for burden, usual in (("idle_threads", 100), ("mappings", 1000), ("roots", 100))
                for scale in (1, 10)],
    "machines": [
        Case("trees 20 1", SHOWN, one_cpu=True),
        Case("trees 20 1", SHOWN, huge_pages=False),
        Case("server 1024 12", SHOWN | {"max_stall_ms": None}, one_cpu=True),
        Case("server 1024 12", SHOWN | {"max_stall_ms": None}, huge_pages=False),
    ],
}

SUITES: dict[str, Suite] = {
    "programs": Suite("", {
        "glibc": {"time_ms": 1.2, "peak_mib": 0.87},
        "jemalloc": {"time_ms": 1.05},
        "mimalloc": {"time_ms": 1.05},
        "tcmalloc": {"time_ms": 1.05},
        "boehm": {"time_ms": 1.35},
    }),
    "nofree": Suite("", {"boehm-nofree": {"time_ms": 1.35, "peak_mib": 1}},
                    {"G1GC_FREE": "ignore"}),
    "leaky": Suite("leaky", {"glibc": {"time_ms": 1, "peak_mib": 5}}),
}
