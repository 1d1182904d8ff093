"""G1GC_STATS, G1GC_LOG and G1GC_PROFILE under a bare LD_PRELOAD."""
import json
import os
import re
import subprocess

import pytest

HEAP = r"\d+M->\d+M\(\d+M\) \d+\.\d{3}ms"
CAUSE = r"\((G1 Evacuation Pause|Allocation Failure|System\.gc\(\))\)"
TITLE = rf"Pause ((Young( \([A-Za-z ]+\))?|Full) {CAUSE}|Remark|Cleanup|Initial Mark)"
LINE = re.compile(rf"""\[\d+\.\d{{3}}s\]\[info\]\[(
    gc\]\ Using\ .+ | gc,init\]\ Heap\ Region\ Size:\ \d+M | g1gc,\w+\]\ .+
    | gc,start\]\ GC\(\d+\)\ (?-x:{TITLE})
    | gc\]\ GC\(\d+\)\ (?-x:{TITLE} {HEAP})
    | gc(,marking)?\]\ GC\(\d+\)\ Concurrent\ (Mark(\ Cycle|\ Abort)?|Sweep)(\ \d+\.\d{{3}}ms)?
    | gc,heap\]\ GC\(\d+\)\ \w+:\ \d+K->\d+K\(\d+K\)
    | gc,cpu\]\ GC\(\d+\)\ User=[\d.]+s\ Sys=[\d.]+s\ Real=[\d.]+s)""", re.VERBOSE)


@pytest.fixture
def preloaded(library, tmp_path):
    def run(*command, stdin="", **variables):
        return subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True, text=True,
                              env=os.environ | variables | {"LD_PRELOAD": str(library)},
                              check=True, timeout=60)
    return run


def test_is_silent_with_no_option(preloaded, compiled, tmp_path):
    assert preloaded(compiled("service.c"), stdin="100000\n").stderr == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ending", ["return", "_exit", "_Exit", "quick_exit", "handler", "vfork"])
def test_statistics_are_written_however_the_program_exits(preloaded, compiled, tmp_path, ending):
    preloaded(compiled("service.c"), ending, stdin="100000\n", G1GC_STATS="%e.json")
    assert os.listdir(tmp_path) == ["service.json"]
    statistics = json.loads((tmp_path / "service.json").read_text())
    assert statistics["collector"] == "g1" and statistics["reclaiming"] is True
    assert sum(statistics["collections"].values()) > 0
    pauses, sizes = statistics["pause_ms"], statistics["bytes"]
    assert 0 < pauses["p50"] <= pauses["p99"] <= pauses["max"] <= pauses["total"]
    assert 10e6 < sizes["reclaimed"] <= sizes["allocated"] * 1.2
    assert sizes["live"] <= sizes["peak_committed"]
    assert statistics["hidden_pointer_frees"] == statistics["invalid_frees"] == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="needs privileges to give up")
@pytest.mark.parametrize("ending", ["setuid", "chroot"])
def test_files_are_written_after_privileges_are_given_up(tool, compiled, tmp_path, ending):
    result = tool("leaks", "--stats", "stats", "--", compiled("service.c"), ending, stdin="10\n")
    assert "leaked 10000 bytes" in result.stderr and "service.c" in result.stderr
    assert json.loads((tmp_path / "stats").read_text())["bytes"]["unreachable"] >= 10_000


def test_children_write_files_of_their_own(preloaded, compiled, tmp_path):
    preloaded("env", compiled("family.c"), G1GC_RECORD="run", G1GC_STATS="stats")
    assert len(list(tmp_path.glob("stats.*"))) == 2 and (tmp_path / "stats").exists()
    records = [json.loads(line) for line in (tmp_path / "run").read_text().splitlines()]
    assert [record["program"] for record in records] == ["family", "family"]
    assert not (tmp_path / f"stats.{records[0]['pid']}").exists()


@pytest.mark.parametrize("collector, banner", [
    ("g1", "G1"), ("cms", "Concurrent Mark Sweep"), ("parallel", "Parallel"), ("serial", "Serial")])
def test_the_log_has_the_jvm_shapes_and_every_pause(preloaded, compiled, tmp_path, collector,
                                                    banner):
    log = preloaded(compiled("service.c"), stdin="30000\n", G1GC_LOG="gc.log", G1GC_STRESS="1m",
                    G1GC_COLLECTOR=collector, G1GC_STATS="stats")
    assert log.stderr == ""
    lines = (tmp_path / "gc.log").read_text().splitlines()
    assert lines[0] == f"[0.000s][info][gc] Using {banner}"
    assert [line for line in lines if not LINE.fullmatch(line)] == []
    pauses = [line for line in lines if "[gc,start]" in line and "Cleanup" not in line]
    assert len(pauses) == pytest.approx(json.loads((tmp_path / "stats").read_text())["pauses"],
                                        abs=2)
    assert len(pauses) > 5


def test_logs_to_stderr(preloaded, compiled):
    assert "Pause" in preloaded(compiled("service.c"), stdin="100000\n", G1GC_LOG="stderr").stderr


def test_pprof_reads_the_profile(preloaded, compiled, tmp_path):
    program = compiled("known_leaks.cc")
    preloaded(program, G1GC_PROFILE="heap", G1GC_SAMPLE="1")

    def blocks(*flags):
        table = subprocess.check_output(
            ["google-pprof", "--text", "--inuse_objects", *flags, program, tmp_path / "heap"],
            text=True)
        return {row[5]: int(row[3]) for row in map(str.split, table.splitlines()[1:])}

    assert blocks()["shop::keep_and_free"] == 1000
    leaked = blocks("--focus=g1gc_leaked")
    assert leaked["shop::lose_list"] == 100 and "shop::keep_and_free" not in leaked
