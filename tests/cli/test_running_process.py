import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest


def test_stat_reaches_any_process_that_has_collected(tool, service):
    process = service()
    assert process.leak(100_000) == 3
    heading, *rows = tool("stat", process.pid, "100ms", "2").stdout.splitlines()
    assert len(rows) == 2
    assert float(dict(zip(heading.split(), rows[0].split()))["RECLAIM"].rstrip("M")) > 10
    assert process.leak(0) == 3


def test_stat_ends_with_the_process(g1gc, service):
    process = service(G1GC_WATCH="on")
    with subprocess.Popen([g1gc, "stat", "--json", str(process.pid), "-i", "0.1"],
                          stdout=subprocess.PIPE) as stat:
        assert json.loads(stat.stdout.readline())["collector"] == "g1"
        process.kill()
        assert stat.wait(60) == 0


def test_collect_shows_in_the_metrics(tool, g1gc, service):
    launcher = service(g1gc, "run", "--quiet", "--")
    launcher.leak(2000)
    assert json.loads(tool("collect", "--json", launcher.pid).stdout)["reclaimed_bytes"] > 1.9e6
    lines = tool("stat", "--prometheus", launcher.pid).stdout.splitlines()
    assert "# TYPE g1gc_collections_total counter" in lines
    assert [line.split()[1] for line in lines if 'kind="full"' in line] == ["1"]


def test_leaks_so_far(tool, service):
    process = service(G1GC_WATCH="on", G1GC_SAMPLE="1")
    assert tool("leaks", process.pid).returncode == 0
    process.leak(50)
    result = tool("leaks", process.pid)
    assert result.returncode == 23
    assert "Leak of 50000 bytes" in result.stdout and "service.c" in result.stdout
    assert '"leaked_bytes": 50000' in tool("leaks", process.pid, "--json").stdout


@pytest.mark.parametrize("launcher, variables, command, advice", [
    (["env"], {}, "stat", "does not run under the collector"),
    ([], {}, "collect", "G1GC_WATCH=on"),
    ([], {"G1GC_WATCH": "on"}, "leaks", "G1GC_SAMPLE"),
])
def test_says_what_to_set(tool, service, launcher, variables, command, advice):
    result = tool(command, service(*launcher, **variables).pid)
    assert result.returncode == 1 and advice in result.stderr


def test_a_stopped_process_is_named_and_answers_later(tool, service):
    process = service(G1GC_WATCH="on")
    assert tool("stat", process.pid, "-n", "1").returncode == 0
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    assert "is stopped" in tool("stat", process.pid).stderr
    process.send_signal(signal.SIGCONT)
    assert tool("collect", process.pid).returncode == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to become another user")
def test_another_user_is_refused(g1gc, service):
    process = service(G1GC_WATCH="on")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        result = subprocess.run([shutil.copy(g1gc, folder), "collect", str(process.pid)],
                                user=65534, capture_output=True, text=True)
    assert result.returncode == 1 and "another user's" in result.stderr
