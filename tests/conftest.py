import pytest
from hypothesis import HealthCheck, settings

from tests.live_spark import start_spark

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    session = start_spark()
    yield session
    session.stop()


def pytest_collection_modifyitems(items):
    # pyspark and py4j warn about their own sockets and about newer libraries.
    for item in items:
        if item.get_closest_marker("spark"):
            item.add_marker(pytest.mark.filterwarnings("ignore::ResourceWarning"))
            item.add_marker(pytest.mark.filterwarnings("ignore:::pyspark"))
            item.add_marker(
                pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
            )
