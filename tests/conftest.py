"""Every test runs against the optimised build, and again under ASan and UBSan."""
import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "io_checks")

from support import BUILDS, Box  # noqa: E402


@pytest.fixture(params=BUILDS)
def build(request):
    return BUILDS[request.param]


@pytest.fixture
def box(build):
    """A scratch folder in which scripts can record."""
    if os.geteuid() != 0:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("recording needs root")
    # Not pytest's own folder, which other users cannot enter; nor in /tmp, which some tests hide.
    folder = Path(tempfile.mkdtemp(prefix="xlens-test-", dir="/var/tmp"))
    folder.chmod(0o755)
    yield Box(build, folder)
    findings = "".join(log.read_text() for log in folder.glob("sanitizer.*"))
    shutil.rmtree(folder)
    assert findings == ""


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (
        len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    print(
        f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else "")
    )
