"""Rules about the source and the docs as a whole."""

import ast
import re
import subprocess
import sys

from scripts.tensor_reference import ADDITIONS, PAGE, reference
from tests.support.paths import ROOT
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image
from transformer.trace.catalogue import catalogue
from transformer.views.components.formulas import mathml

PACKAGE = ROOT / "transformer"


def test_importing_the_library_leaves_the_garbage_collector_alone():
    program = """
import gc, sys

def spy(frame, event, function):
    if event == "c_call" and getattr(function, "__self__", None) is gc:
        callers.add(frame.f_globals["__name__"].partition(".")[0])

import torch
callers = set()
sys.setprofile(spy)
gc.isenabled()
import transformer
print(sorted(callers & {"__main__", "transformer"}))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT)
    assert printed.strip() == "['__main__']"


def test_no_family_is_named_in_the_maths():
    source = "".join(path.read_text(encoding="utf-8") for path in (PACKAGE / "model").glob("*.py"))
    assert "def forward" in source and not re.search(r"gpt|bert|\bt5|llama", source, re.IGNORECASE)


def test_no_test_file_imports_another():
    """What several files need belongs in tests/support."""
    imports = [
        (path.name, ast.unparse(node))
        for path in (ROOT / "tests").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert ("conftest.py", "import pytest") in imports
    assert not [(name, line) for name, line in imports if re.search(r"\btest_\w", line)]


def test_the_tensor_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python -m scripts.tensor_reference"


def test_the_examples_in_the_docs_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # one saves a file
    read_image(PHOTOGRAPHS["cat"].path).save("cat.jpg")
    for page in (ROOT / "README.md", ROOT / "docs" / "api.md"):
        examples, scope = (
            re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S),
            {},
        )
        exec("\n".join(examples), scope)
        assert scope["trace"].labels[0] == "The"


def test_every_formula_in_the_catalogue_is_typeset():
    formulas = {
        entry.formula for config in ADDITIONS.values() for entry in catalogue(config).values()
    }
    assert len(formulas) > 30 and all(mathml(formula)[0] == "math" for formula in formulas)
