"""Tests run under ASan and UBSan, three at a time. The marks in pyproject.toml say otherwise."""
import fcntl
import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "io_checks")

from support import BUILDS, Box, Shelf  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--optimised", action="store_true", help="test the optimised build instead")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The guest takes longest, so it goes first. Those that need the machine go last, in turn."""
    for item in items:
        if item.get_closest_marker("alone"):
            item.add_marker(pytest.mark.xdist_group("alone"))
    items.sort(key=lambda item: ("guest" not in item.fixturenames, "alone" in item.keywords))


@pytest.fixture(autouse=True)
def turn(request):
    with open(BUILDS["optimised"] / "tests.lock", "w") as lock:
        is_alone = request.node.get_closest_marker("alone")
        fcntl.flock(lock, fcntl.LOCK_EX if is_alone else fcntl.LOCK_SH)
        yield


@pytest.fixture(scope="session")
def shelf(request, tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if hasattr(request.config, "workerinput") else own) / "shelf"
    folder.mkdir(exist_ok=True)
    return Shelf(folder)


@pytest.fixture
def build(request):
    is_optimised = request.config.getoption("optimised") or request.node.get_closest_marker("alone")
    return BUILDS["optimised" if is_optimised else "sanitized"]


@pytest.fixture
def box(build, shelf):
    """A scratch folder in which scripts can record."""
    if os.geteuid() != 0:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("recording needs root")
    # Not pytest's own folder, which other users cannot enter; nor in /tmp, which some tests hide.
    folder = Path(tempfile.mkdtemp(prefix="xlens-test-", dir="/var/tmp"))
    folder.chmod(0o755)
    yield Box(build, folder, shelf)
    findings = "".join(log.read_text() for log in folder.glob("sanitizer.*"))
    shutil.rmtree(folder)
    assert findings == ""


@pytest.fixture
def desk(build, tmp_path):
    """One in which they only read traces, and so need no privilege."""
    yield Box(build, tmp_path)
    assert "".join(log.read_text() for log in tmp_path.glob("sanitizer.*")) == ""


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    print(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
