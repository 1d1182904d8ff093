"""Runs programs under each allocator, in interleaved rounds, and takes the medians."""

import ctypes
import mmap
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cases import Case, Env

Figures = dict[str, float]
Row = dict[str, Figures | None]  # By contender. None if it failed in any round.

OURS = "g1gc"
SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
TIME_LIMIT_S = 120
MEMORY_LIMIT_BYTES = 8 << 30
WARM_BYTES = 3 << 30
PR_SET_THP_DISABLE = 41


def environment_of(contender: str, build: Path) -> Env:
    if contender == "glibc":
        return {}
    if contender == "boehm-incremental":
        return environment_of("boehm", build) | {"GC_ENABLE_INCREMENTAL": "1"}
    library = {
        OURS: build / "libg1gc.so",
        "jemalloc": SYSTEM / "libjemalloc.so.2",
        "mimalloc": max(SYSTEM.glob("libmimalloc.so.?"), default=SYSTEM / "libmimalloc.so"),
        "tcmalloc": SYSTEM / "libtcmalloc_minimal.so.4",
    }.get(contender, build / f"bench/lib{contender}.so")
    # The loader only warns about a missing library, and glibc would be measured in its place.
    if not library.exists():
        sys.exit(f"{library} does not exist; bench/run.sh installs and builds the peers")
    return {"LD_PRELOAD": str(library)}


def warm_memory() -> None:
    """A virtual machine hands idle memory to its host, and whoever touches it next would pay."""
    with mmap.mmap(-1, WARM_BYTES, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, WARM_BYTES, mmap.PAGESIZE):
            memory[offset] = 1


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE


def execute(command: list[str], env: Env, prepare: Callable[[], None] | None = None) -> str | None:
    """The command's output, or None if it fails or outruns the time or memory limit."""
    warm_memory()
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, env=os.environ | env, stdin=subprocess.DEVNULL,
                                 stdout=output, stderr=subprocess.DEVNULL,
                                 start_new_session=True, preexec_fn=prepare)
        deadline = time.monotonic() + TIME_LIMIT_S
        try:
            while (child.poll() is None and time.monotonic() < deadline
                   and resident_bytes(child.pid) < MEMORY_LIMIT_BYTES):
                time.sleep(0.1)
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
        output.seek(0)
        return output.read() if child.wait() == 0 else None


def run_case(case: Case, build: Path, env: Env) -> Figures | None:
    def prepare() -> None:
        if case.one_cpu:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        if not case.huge_pages:
            ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)

    program, *arguments = case.command.split()
    output = execute([str(build / "bench" / program), *arguments], env, prepare)
    if output is None:
        return None
    return {key: float(value) for key, value in (pair.split("=") for pair in output.split())}


def run_workload(script: Path, expected: str, env: Env) -> Figures | None:
    with tempfile.NamedTemporaryFile("r") as usage:
        prefix = ["/usr/bin/time", "-o", usage.name, "-f", "%e %M",
                  "env", *(f"{name}={value}" for name, value in env.items())]
        if execute([str(script), *prefix], {}) != expected:
            return None
        seconds, kib = usage.read().split()
        return {"time_ms": float(seconds) * 1000, "peak_mib": int(kib) / 1024}


def contest(run: Callable[[Env], Figures | None], contenders: dict[str, Env], runs: int) -> Row:
    rounds = [{name: run(env) for name, env in contenders.items()} for _ in range(runs)]
    row: Row = dict.fromkeys(contenders)
    for name in contenders:
        passed = [figures for one in rounds if (figures := one[name])]
        if len(passed) == runs:
            row[name] = {key: statistics.median(one[key] for one in passed) for key in passed[0]}
    return row
