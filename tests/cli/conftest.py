"""Where the build's products are: pytest tests/cli --build-dir=build."""
import functools
import os
import subprocess
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--build-dir", type=Path, default=Path(__file__).parents[2] / "build")


@pytest.fixture(scope="session")
def build_dir(request):
    return request.config.getoption("--build-dir").resolve()


@pytest.fixture(scope="session")
def g1gc(build_dir):
    return build_dir / "g1gc"


@pytest.fixture(scope="session")
def library(build_dir):
    return build_dir / "libg1gc.so"


@pytest.fixture
def tool(g1gc, tmp_path):
    """Runs g1gc in a scratch folder."""
    def run(*arguments, stdin="", **options):
        return subprocess.run([g1gc, *map(str, arguments)], input=stdin, cwd=tmp_path, timeout=60,
                              capture_output=True, text=True, **options)
    return run


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds a file of programs/, with whatever flags a test is about."""
    @functools.cache
    def build(name, *flags):
        source = Path(__file__).parent / "programs" / name
        binary = tmp_path_factory.mktemp("build") / source.stem
        compiler = "g++" if source.suffix == ".cc" else "gcc"
        subprocess.run([compiler, "-O1", "-g", "-pthread", source, "-o", binary, *flags],
                       check=True)
        return binary
    return build


class Service(subprocess.Popen):
    def leak(self, blocks):
        """Has programs/service.c leak, and returns how many descriptors it sees."""
        print(blocks, file=self.stdin, flush=True)
        return int(self.stdout.readline())


@pytest.fixture
def service(compiled, library, tmp_path):
    """Starts programs/service.c, preloaded unless it has a launcher."""
    started = []

    def start(*launcher, **variables):
        preload = {} if launcher else {"LD_PRELOAD": str(library)}
        started.append(Service([*launcher, compiled("service.c")], cwd=tmp_path, text=True,
                               env=os.environ | preload | variables,
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        started[-1].leak(0)
        return started[-1]
    yield start
    for process in started:
        with process:
            process.kill()
