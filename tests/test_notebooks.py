"""The notebooks in examples/ run in a real kernel, and show what their words say that they do."""

import nbformat
import pytest
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

from tests.support.paths import ROOT

# Each is run after its notebook's last cell.
CLAIMS = {
    "first_trace": """
assert (layer, head) == (4, 3) and abs(shares[4, 3] - 0.846) < 1e-3
assert "<iframe" in _._repr_html_()""",
    "linear_probe": """
assert accuracies["decoder.0.resid_pre"] == 0.5 and accuracies["decoder.5.resid_post"] > 0.9
assert 0.4 < control < 0.6""",
    "steering": """
assert "awful" in written[-1] and "beautiful" in written[1] and "beautiful" not in written[0]
assert shapes == [[10, 768], [1, 768], [1, 768]]""",
}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all the notebooks, since importing torch takes longer than running any of them."""
    home = tmp_path_factory.mktemp("jupyter")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(home))
        patch.setenv("JUPYTER_DATA_DIR", str(home))  # so that "python3" is this very Python
        manager = AsyncKernelManager(kernel_name="python3")
        run_sync(manager.start_kernel)(cwd=home)
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


def test_every_notebook_is_checked():
    assert {path.stem for path in (ROOT / "examples").glob("*.ipynb")} == CLAIMS.keys()


@pytest.mark.parametrize("name", CLAIMS)
def test_a_notebook_runs_from_top_to_bottom(kernel, name):
    book = nbformat.read(ROOT / "examples" / f"{name}.ipynb", as_version=4)
    nbformat.validate(book)
    assert not any(cell.get("outputs") for cell in book.cells), "clear its outputs"
    book.cells.append(nbformat.v4.new_code_cell(CLAIMS[name]))
    book.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    client = NotebookClient(book, km=kernel)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
