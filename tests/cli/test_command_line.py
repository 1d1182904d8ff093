import os

import pytest

COMMANDS = ["run", "check", "leaks", "stat", "collect", "report", "compare", "doctor"]
NO_PROCESS = 2**22 + 1  # Past the kernel's limit.


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(tool, command):
    result = tool(command, "--help")
    assert result.returncode == 0
    assert f"g1gc {command}" in result.stdout.split("Example:")[1]
    assert "--json" in result.stdout
    assert tool("help", command).stdout == result.stdout


@pytest.mark.parametrize("arguments, status, words", [
    (["run"], 2, "no program"),
    (["run", "--", "no-such-program"], 127, "no-such-program"),
    (["check", "--", "/"], 126, "Permission denied"),
    (["leaks", "--", "two\nlines"], 127, "two\\x0alines"),
    (["run", "--pause-ms", "soon", "--", "true"], 2, "--pause-ms; expected milliseconds"),
    (["run", "--pause", "1", "true"], 2, "unknown flag --pause"),
    (["leaks", "--mode", "off", "--", "true"], 2, "G1GC_MODE=off"),
    (["leaks", "-s", "missing.supp", "--", "true"], 1, "missing.supp"),
    (["stat", NO_PROCESS], 1, "no process"),
    (["collect", NO_PROCESS], 1, "no process"),
    (["leaks", NO_PROCESS], 1, "no process"),
    (["leaks", "--top", "3", NO_PROCESS, "--json"], 1, "no process"),
    (["run", "--log", "/no/such/gc.log", "echo", "started"], 2, "cannot write /no/such/gc.log"),
    (["stat", "nginx"], 2, "process id"),
    (["stat", NO_PROCESS, "-i", "0"], 2, "interval"),
    (["report", "missing"], 1, "missing"),
    (["report", "."], 1, "Is a directory"),
])
def test_a_mistake_gets_one_line(tool, arguments, status, words):
    result = tool(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.count("\n") == 1 and words in result.stderr


def test_a_bad_variable_stops_the_program_from_starting(tool):
    environment = os.environ | {"G1GC_GRACE": "lots"}
    result = tool("run", "--", "echo", "started", env=environment)
    assert (result.returncode, result.stdout) == (2, "")
    assert "G1GC_GRACE" in result.stderr
    assert tool("run", "--grace", "1 MB", "--", "true", env=environment).returncode == 0


@pytest.mark.parametrize("separator", [[], ["--"]])
def test_the_program_gets_its_arguments_as_typed(tool, separator):
    words = ["[1,2]", "{}", "", "--help", "--", "run", "a b", "%%"]
    result = tool("run", *separator, "printf", "<%s>", *words)
    assert result.stdout == "".join(f"<{word}>" for word in words)
