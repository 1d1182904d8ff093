import json
import signal
import subprocess

MIB = 1 << 20


def compare(g1gc, *arguments):
    return subprocess.run([g1gc, "compare", *arguments], capture_output=True, text=True)


def test_shows_each_collector_reclaiming_a_leak(g1gc, build_dir):
    result = compare(g1gc, "--json", "--runs", "1", "--", build_dir / "leaky")
    assert result.returncode == 0
    glibc, *collectors = json.loads(result.stdout)["results"]
    assert glibc["peak_resident_bytes"] > 512 * MIB
    assert [row["name"] for row in collectors] == ["g1", "cms", "parallel", "serial"]
    for row in collectors:
        assert row["peak_resident_bytes"] < 256 * MIB < row["reclaimed_bytes"]
        assert row["collections"] > 0 and row["pause_max_ms"] > 0


def test_repeats_in_turns_and_shows_progress(g1gc, tmp_path):
    result = compare(g1gc, "--runs", "2", "--collector", "CMS", "--", "sh", "-c",
                     'echo noise; echo "${LD_PRELOAD:+preloaded}" >>"$0"', tmp_path / "runs")
    assert (tmp_path / "runs").read_text().splitlines() == ["", "preloaded"] * 2
    assert "run 2 of 2, cms" in result.stderr
    assert [line.split()[0] for line in result.stdout.splitlines()[1:3]] == ["glibc", "cms"]


def test_gives_no_figures_for_a_run_that_ends_differently(g1gc):
    result = compare(g1gc, "--json", "--", "sh", "-c", '[ "$G1GC_COLLECTOR" != cms ]')
    rows = {row["name"]: row for row in json.loads(result.stdout)["results"]}
    assert result.returncode == 1
    assert "status 1" in rows["cms"]["failure"] and "seconds" not in rows["cms"]
    assert rows["g1"]["runs"] == 3


def test_says_when_the_program_fails_under_glibc(g1gc):
    result = compare(g1gc, "--runs", "1", "--", "false")
    assert result.returncode == 1
    assert "under glibc too" in result.stderr


def test_stops_when_interrupted_even_if_the_program_ends_well(g1gc, tmp_path):
    script = f'trap "exit 0" TERM; echo >>"$0"; sh -c "kill -{signal.SIGTERM:d} $PPID"; ' \
             'while :; do sleep 0.01; done'
    result = compare(g1gc, "--", "sh", "-c", script, tmp_path / "runs")
    assert (result.returncode, result.stderr) == (1, "g1gc: interrupted\n")
    assert (tmp_path / "runs").read_text() == "\n"


def test_refuses_bad_input_in_one_line(g1gc):
    for arguments in (["--", "no-such-program"], ["--runs", "0", "--", "true"], []):
        result = compare(g1gc, *arguments)
        assert result.returncode != 0
        assert (result.stdout, result.stderr.count("\n")) == ("", 1)
