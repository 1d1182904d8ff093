import json
import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "programs" / "known_leaks.cc"
LIST_BYTES = 100 * 48
ALL_BYTES = LIST_BYTES + 7 * 300 + 13 + 1000 + 5000 + 512 + 3_000_000


@pytest.fixture
def leaks(tool):
    def run(*arguments, status=23, **options):
        result = tool("leaks", "--json", *arguments, **options)
        assert result.returncode == status, result.stderr
        return json.loads(result.stdout)
    return run


def stack_of(report, size):
    (stack,) = [leak["stack"] for leak in report["leaks"] if leak["bytes"] == size]
    return stack


def line_of(marker):
    return SOURCE.read_text().split(marker)[0].count("\n") + 1


def test_totals_agree_with_leak_sanitizer(leaks, compiled):
    sanitized = subprocess.run([compiled(SOURCE.name, "-fsanitize=leak")], capture_output=True,
                               text=True)
    expected = re.search(r"(\d+) byte\(s\) leaked in (\d+) allocation", sanitized.stderr)
    report = leaks("--", compiled(SOURCE.name))
    assert (report["leaked_bytes"], report["leaked_blocks"]) == tuple(map(int, expected.groups()))
    assert report["leaked_bytes"] == ALL_BYTES


@pytest.mark.parametrize("flags", [[], ["-no-pie"]])
def test_names_function_file_and_line_through_inlined_calls(leaks, compiled, flags):
    inner, outer, *rest = stack_of(leaks("--", compiled(SOURCE.name, *flags)), LIST_BYTES)
    assert (inner["file"], inner["line"]) == (str(SOURCE), line_of("// in make_item"))
    assert "make_item" in inner["function"]
    assert (outer["function"], outer["line"]) == ("shop::lose_list()", line_of("// in lose_list"))
    assert rest[0]["function"] == "main"


def test_a_stripped_binary_gives_offsets_for_addr2line(leaks, compiled, tmp_path):
    stripped = tmp_path / "naïve \"app\" 100%"
    subprocess.run(["strip", "-o", stripped, compiled(SOURCE.name)], check=True)
    frame = stack_of(leaks("--", stripped), LIST_BYTES)[0]
    assert (frame["module"], frame["function"]) == (str(stripped), "")
    place = subprocess.check_output(
        ["addr2line", "-e", compiled(SOURCE.name), hex(frame["offset"])], text=True)
    assert f"known_leaks.cc:{line_of('// in make_item')}" in place


def test_prints_stacks_and_a_total(tool, compiled):
    result = tool("leaks", compiled(SOURCE.name))
    assert (result.returncode, result.stdout) == (23, "done\n")
    assert "Leak of 4800 bytes in 100 blocks, allocated at:\n    #0 " in result.stderr
    assert f"g1gc: leaked {ALL_BYTES} bytes" in result.stderr


def test_with_no_leak_the_status_is_the_programs(leaks, compiled):
    assert leaks("--", compiled("masked_pointers.c"), "0", status=0)["leaks"] == []
    assert leaks("--", "false", status=1)["leaks"] == []


def test_each_leak_of_a_family_counts_once(leaks, compiled):
    found = leaks("--", compiled("family.c"))["leaks"]
    assert [leak["bytes"] for leak in found] == [3000, 2000, 1000]
    assert len({pid for leak in found for pid in leak["pids"]}) == 3


@pytest.mark.parametrize("mode", ["audit", "collect"])
def test_samples_estimate_the_total(leaks, compiled, mode):
    report = leaks("--sample", "16k", "--mode", mode, "--", compiled("service.c"), stdin="100000\n")
    assert report["leaked_bytes"] == pytest.approx(100e6, rel=0.1)


def test_resizing_in_place_does_not_bias_the_estimate(leaks, compiled):
    report = leaks("--sample", "64k", "--", compiled("resized.c"))
    assert report["leaked_bytes"] == pytest.approx(8000 * 13_500, rel=0.15)


@pytest.mark.parametrize("text, suppressed", [
    ("leak:lose_list\n", LIST_BYTES),
    ("\ufeff# Known.\r\n\r\n  Leak: ^shop::lose_l*()$  # why\r\n", LIST_BYTES),
    ("leak:^lose_list\nleak:lose_lis?\nleak:lose_li[s]t", 0),
])
def test_suppressions(leaks, compiled, tmp_path, text, suppressed):
    (tmp_path / "known.supp").write_text(text, encoding="utf-8")
    report = leaks("--suppressions", "known.supp", "--", compiled(SOURCE.name))
    assert report["suppressed_bytes"] == suppressed
    assert report["leaked_bytes"] == ALL_BYTES - suppressed


def test_suppressing_everything_succeeds(leaks, compiled):
    report = leaks("-s", "leak:known_leaks", "-s", "leak:leak.h", compiled(SOURCE.name), status=0)
    assert report["suppressed_bytes"] == ALL_BYTES


def test_a_bad_suppression_is_named(tool, tmp_path):
    (tmp_path / "known.supp").write_text("leak:one\nlose_list\n")
    result = tool("leaks", "-s", "known.supp", "--", "true")
    assert result.returncode == 2 and "known.supp:2: expected leak:PATTERN" in result.stderr


@pytest.mark.parametrize("situation", [
    "exceptions", "cancellation", "reused_descriptors", "no_mincore", "loader_lock",
    "forks_and_unloading", "registered_frames", "coroutine"])
def test_taking_stacks_harms_nobody(leaks, compiled, situation):
    plugin = compiled("throwing_plugin.cc", "-shared", "-fPIC")
    report = leaks("--", compiled("unwinding.c", "-fexceptions"), situation, plugin)
    assert report["caveats"] == []
    assert [frame["function"].split(".")[0] for frame in stack_of(report, 4321)[:2]] == [
        "leak", "main"]
