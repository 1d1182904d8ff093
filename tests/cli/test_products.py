"""What the build delivers, apart from its behaviour."""
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def symbols(library, which):
    return output("nm", "--dynamic", "--just-symbols", which, library).split()


def test_library_needs_only_libc(library):
    dynamic = output("readelf", "--dynamic", library)
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic))
    assert needed <= {"libc.so.6", "ld-linux-x86-64.so.2"}
    assert "BIND_NOW" in dynamic


def test_library_exports_none_of_its_insides(library):
    exported = symbols(library, "--defined-only")
    assert {"malloc", "g1gc_collect", "_Znwm"} <= set(exported)
    private = re.compile(r"_Z(?!n[wa]m|d[la]Pv)|.*(jemalloc|allocx|mallctl|_Unwind_)|je_")
    assert not list(filter(private.match, exported))


def test_library_can_be_opened_late(library):
    script = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1]); os.fork() or os._exit(0); print(1)"
    assert output(sys.executable, "-c", script, library).strip() == "1"


def test_options_page_is_current(build_dir, tmp_path):
    page = ROOT / "docs/options.md"
    output(build_dir / "packaging/reference", page, tmp_path / "page")
    assert page.read_text() == (tmp_path / "page").read_text(), "build the target options_page"


def complete(g1gc, *words):
    script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _g1gc "$1"; echo "${COMPREPLY[@]}"'
    return output("bash", "-c", script, ROOT / "packaging/g1gc.bash", g1gc, *words).split()


@pytest.mark.parametrize("words, expected", [
    (["co"], ["collect", "compare"]),
    (["--v"], ["--version"]),
    (["run", "--pa"], ["--pause-ms"]),
    (["compare", "--json", "--ru"], ["--runs"]),
])
def test_completion(g1gc, words, expected):
    assert sorted(complete(g1gc, *words)) == expected


def test_manual_page_has_every_command(g1gc, build_dir):
    page = (build_dir / "packaging/g1gc.1").read_text()
    described = re.findall(r'\.TP\n\.B[IR] "?([a-z]+)', page)
    assert sorted(described) == sorted(complete(g1gc, ""))
