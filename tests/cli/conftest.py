"""Where the build's products are: pytest tests/cli --build-dir=build."""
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
