import pytest
from hypothesis import HealthCheck, settings

from tests.live_spark import start_spark

collect_ignore = [
    "doc/_build",
    "doc/auto_examples",
    "doc/conf.py",
    "doc/performance_chart.py",
    "doc/generated",
]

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


@pytest.fixture(autouse=True)
def _session_for_the_manual(request):
    if request.node.path.name == "cluster.rst":
        request.getfixturevalue("doctest_namespace")["spark"] = request.getfixturevalue("spark")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name == "cluster.rst":
            item.add_marker(pytest.mark.spark)
        if item.name == "skspark.stages.text.word2vec.Word2Vec":
            item.add_marker(pytest.mark.gensim)
        # pyspark and py4j warn about their own sockets and about newer libraries.
        if item.get_closest_marker("spark"):
            item.add_marker(pytest.mark.filterwarnings("ignore::ResourceWarning"))
            item.add_marker(pytest.mark.filterwarnings("ignore:::pyspark"))
            item.add_marker(
                pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
            )
