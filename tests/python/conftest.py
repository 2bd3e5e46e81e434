import pytest
from hypothesis import HealthCheck, settings

from kinds import GPU_KINDS, HOST_KINDS, make_kind

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=[*HOST_KINDS, *GPU_KINDS])
def kind(request):
    return make_kind(request.param)


@pytest.fixture(scope="session", params=GPU_KINDS)
def gpu(request):
    return make_kind(request.param)
