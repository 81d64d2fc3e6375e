import gc
import subprocess
import sys
import weakref

import pytest

from transformer.importing import without_collecting


@pytest.mark.parametrize("before", ["", "gc.disable()", "gc.freeze()"])
def test_the_collector_is_left_as_it_was_found(before):
    state = "(gc.isenabled(), gc.get_freeze_count() > 0)"
    program = f"import gc\n{before}\nwas = {state}\nimport transformer\nprint(was == {state})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "True"


def test_garbage_made_meanwhile_is_still_found():
    class Knot:
        pass

    with without_collecting():
        knot = Knot()
        knot.itself, watch = knot, weakref.ref(knot)
        del knot
    gc.collect()
    assert watch() is None
