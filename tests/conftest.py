import gc
import os

import pytest
from hypothesis import HealthCheck, settings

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
