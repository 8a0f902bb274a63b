import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests reach only their own loopback servers: no proxy of the user's, and no model unless a test asks for one.
os.environ["GOSSAMER_MODEL"] = "none"
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
