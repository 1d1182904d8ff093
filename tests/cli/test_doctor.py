import json
import os
import subprocess

import pytest

MAIN = "int main(void) { return 0; }"


@pytest.fixture
def doctor(g1gc):
    def run(*arguments, prefix=(), **variables):
        return subprocess.run([*prefix, g1gc, "doctor", *arguments], env=os.environ | variables,
                              capture_output=True, text=True)
    return run


@pytest.fixture
def compiled(tmp_path):
    def build(source, *flags):
        program = tmp_path / "program"
        subprocess.run(["cc", "-x", "c", "-", "-o", program, *flags], input=source, text=True,
                       check=True)
        return program
    return build


def finding(result, topic):
    return next(one for one in json.loads(result.stdout)["findings"] if one["topic"] == topic)


def test_tries_the_collector_whatever_the_options(doctor, tmp_path):
    result = doctor("--json", "true", G1GC_MODE="off", G1GC_LOG=str(tmp_path / "log"))
    assert result.returncode == 0
    assert finding(result, "collection")["verdict"] == "ok"
    assert finding(result, "options")["verdict"] == "warning"
    assert not list(tmp_path.iterdir())


def test_names_a_bad_option(doctor):
    result = doctor(G1GC_PAUSE_MS="soon")
    assert result.returncode == 1
    assert "G1GC_PAUSE_MS" in result.stdout


def test_explains_a_refused_barrier(doctor, compiled):
    without_userfaultfd = compiled("""
        #include <errno.h>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(int argc, char** argv) {
          struct sock_filter rules[] = {
              BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
              BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_userfaultfd, 0, 1),
              BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
              BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
          prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
          return execv(argv[1], argv + 1);
        }""")
    result = doctor("--json", prefix=[without_userfaultfd])
    assert result.returncode == 0
    assert finding(result, "barrier")["verdict"] == "warning"


@pytest.mark.parametrize("source, flags, topic, words", [
    (MAIN, ["-static"], "linking", "statically linked"),
    (MAIN, ["-static-pie"], "linking", "statically linked"),
    (MAIN, ["-Wl,--dynamic-linker=/lib/ld-musl-x86_64.so.1"], "linking", "musl"),
    (MAIN, ["-fsanitize=address"], "allocator", "AddressSanitizer"),
    (MAIN + "void* malloc(unsigned long size) { return 0; }", ["-s"], "allocator", "own malloc"),
])
def test_names_what_cannot_be_collected(doctor, compiled, source, flags, topic, words):
    result = doctor("--json", compiled(source, *flags))
    assert result.returncode == 1
    assert finding(result, topic)["verdict"] == "problem"
    assert words in finding(result, topic)["fact"]
    assert finding(result, topic)["advice"]


def test_names_a_set_user_id_program(doctor, compiled):
    program = compiled(MAIN)
    program.chmod(0o4755)
    assert "set-user-ID" in finding(doctor("--json", program), "privileges")["fact"]


def test_names_an_excluded_program(doctor):
    assert "G1GC_EXCLUDE covers" in doctor("true", G1GC_EXCLUDE="tr*").stdout


def test_follows_a_script_to_its_interpreter(doctor, compiled, tmp_path):
    script = tmp_path / "script\x1b[2J"
    script.write_text(f"#!/usr/bin/env -S A=b {compiled(MAIN, '-static')} -x\n")
    result = doctor(script)
    assert "statically linked" in result.stdout
    assert "\x1b" not in result.stdout


def test_refuses_what_is_no_program(doctor, tmp_path):
    (tmp_path / "text").write_text("hello")
    (tmp_path / "loop").write_text(f"#!{tmp_path}/loop")
    os.mkfifo(tmp_path / "pipe")
    for name in ["no-such-program", tmp_path, *tmp_path.iterdir()]:
        result = doctor(name)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert str(name) in result.stderr
