import gc
import os
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings
from real_hdfs import SharedHdfs, find_hdfs
from support import missing
from visiting import Visited

from gossamer.cli.main import run

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests reach only their own loopback servers: no proxy of the user's, and no model unless a test asks for one.
os.environ["GOSSAMER_MODEL"] = "none"
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def short_collections():
    """A full collection stops a test's servers for long enough to blur the times at which requests arrive."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    if not find_hdfs():
        missing("HDFS is not installed: run `.ci/install-hdfs FOLDER`, and name the folder in GOSSAMER_HDFS")
    mine = tmp_path_factory.getbasetemp()
    with closing(SharedHdfs((mine.parent if "PYTEST_XDIST_WORKER" in os.environ else mine) / "hdfs")) as shared:
        yield shared


@pytest.fixture
def visit(tmp_path):
    return lambda *seeds, **options: Visited(tmp_path / "crawl", seeds, options)


@pytest.fixture
def command(capsys):
    """Run a command line in this process, with no delay. Gives its lines of output, and what it told the user."""

    def running(*arguments, code=0):
        result = run([*map(str, arguments), "--delay", "0"])
        out, err = capsys.readouterr()
        assert result == code, err
        return out.splitlines(), err

    return running
