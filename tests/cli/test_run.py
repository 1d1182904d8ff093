import json
import os
import pty
import shutil
import signal
import subprocess
import sys

import pytest


def test_sums_up_what_was_reclaimed(tool, compiled):
    result = tool("run", "--json", "--", compiled("service.c"), stdin="200000\n")
    (process,) = json.loads(result.stderr)["processes"]
    assert 100e6 < process["statistics"]["bytes"]["reclaimed"] < 220e6
    assert "g1gc: reclaimed " in tool("run", compiled("service.c"), stdin="200000\n").stderr


def test_keeps_the_streams_and_the_exit_status(tool):
    result = tool("run", "--quiet", "--", "sh", "-c", "cat; echo oh >&2; exit 7", stdin="hello")
    assert (result.returncode, result.stdout, result.stderr) == (7, "hello", "oh\n")


def test_dies_of_the_same_signal(tool):
    result = tool("run", "--", "sh", "-c", "kill -USR1 $$")
    assert result.returncode == -signal.SIGUSR1
    assert "SIGUSR1" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_g1gc_reaches_the_program(g1gc, service, tmp_path, number):
    process = service(g1gc, "run", "--", TMPDIR=str(tmp_path))
    process.send_signal(number)
    assert process.stdout.read() == ""
    assert process.wait() == -number
    assert list(tmp_path.iterdir()) == []


def test_the_program_has_the_terminal_and_gets_each_interrupt_once(g1gc):
    script = """if True:
        import os, signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGUSR1})
        assert os.tcgetpgrp(0) == os.getpgrp()
        os.write(1, b"1")
        signal.sigwait({signal.SIGINT})
        os.write(1, b"2")
        os._exit(signal.sigwait({signal.SIGINT, signal.SIGUSR1}))"""
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(g1gc, [g1gc, "run", "--quiet", "--", sys.executable, "-c", script])
    assert os.read(terminal, 1) == b"1"
    os.write(terminal, b"\x03")
    while os.read(terminal, 1) != b"2":
        pass
    os.kill(pid, signal.SIGUSR1)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == signal.SIGUSR1


def test_works_from_a_folder_with_a_blank(g1gc, library, tmp_path):
    folder = tmp_path / "my tools"
    folder.mkdir()
    for product in (g1gc, library):
        shutil.copy(product, folder)
    result = subprocess.run([folder / "g1gc", "run", "true"], capture_output=True, text=True)
    assert "g1gc: reclaimed" in result.stderr
