import os

import pytest
from cluster_servers import Cluster, find_minio, free_port, s3_environment, s3_server
from fsspec.config import conf
from support import missing

QUICK = {"DASK_GOSSAMER__PUBLISH": "0.5s", "DASK_GOSSAMER__LEASE": "2s"}


@pytest.fixture(scope="session")
def s3_port():
    return free_port()


@pytest.fixture(scope="session")
def cluster_environment(s3_port, tmp_path_factory):
    return s3_environment(s3_port) | QUICK | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}


@pytest.fixture(autouse=True)
def _environment(cluster_environment, monkeypatch):
    import dask.config

    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in cluster_environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(conf, "s3", {"endpoint_url": cluster_environment["AWS_ENDPOINT_URL"]})
    with dask.config.set(dask.config.collect_env(QUICK)):
        yield


@pytest.fixture(scope="session")
def s3(s3_port, tmp_path_factory, cluster_environment):
    if not find_minio():
        missing("MinIO is not installed: put `minio` on PATH, or name it in GOSSAMER_MINIO")
    with s3_server(tmp_path_factory.mktemp("s3"), s3_port):
        yield


@pytest.fixture(params=["folder", "s3"])
def place(request, tmp_path):
    """Where a crawl can go, in each kind of shared storage."""
    if request.param == "folder":
        return str(tmp_path / "shared")
    request.getfixturevalue("s3")
    return f"s3://crawls/{os.urandom(4).hex()}"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, cluster_environment):
    """Two workers, for tests that leave two."""
    with Cluster(tmp_path_factory.mktemp("dask"), env=cluster_environment) as running:
        yield running
