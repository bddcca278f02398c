import signal

import pytest

import postgres
from harness import Superstep
from lg_support import serving_fixtures
from peers.service import Model, Service


@pytest.fixture(scope="session")
def cluster():
    with postgres.cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def shared_sqlite(tmp_path_factory):
    """A running server with the conformance workflows, which tests share."""
    with serving_fixtures(tmp_path_factory.mktemp("shared")) as installation:
        yield installation


@pytest.fixture(scope="session")
def shared_postgres(tmp_path_factory, cluster):
    with serving_fixtures(tmp_path_factory.mktemp("shared"), cluster.new_database()) as installation:
        yield installation


@pytest.fixture(params=["sqlite", "postgres"])
def shared(request):
    """The shared server on each database."""
    return request.getfixturevalue(f"shared_{request.param}")


@pytest.fixture
def embedded(tmp_path):
    """A new installation on SQLite, not started."""
    installation = Superstep(tmp_path)
    yield installation
    installation.stop(signal.SIGKILL)


@pytest.fixture(params=["sqlite", "postgres"])
def superstep(request, tmp_path):
    """A new installation on each database, not started."""
    url = request.getfixturevalue("cluster").new_database() if request.param == "postgres" else None
    installation = Superstep(tmp_path, url)
    yield installation
    installation.stop(signal.SIGKILL)


@pytest.fixture
def service():
    with Service() as service:
        yield service


@pytest.fixture
def model():
    with Model() as model:
        yield model
