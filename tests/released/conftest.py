import pytest

from tests.released.serving import RELEASES, serve


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("home"), RELEASES) as server:
        yield server
