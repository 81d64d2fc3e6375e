import ast
import re
from pathlib import Path

from scripts.tensor_reference import PAGE, reference

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "transformer"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def importers(pattern):
    files = [*PACKAGE.rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    found = (path for path in files if any(re.match(pattern, name) for name in imports(path)))
    return {path.relative_to(ROOT).parts[:2][path.is_relative_to(PACKAGE)] for path in found}


def test_imports_point_one_way():
    assert importers(r"(streamlit|plotly)\b") == {"ui", "pages"}
    assert importers(r"transformer\.ui\b") == {"ui", "pages", "cli.py"}
    assert importers(r"(pages|transformers|pickle)\b") == set()
    assert "model" not in importers(r"transformer\.(?!model|errors)")


def test_no_family_is_named_in_the_maths():
    source = "".join(path.read_text(encoding="utf-8") for path in (PACKAGE / "model").glob("*.py"))
    assert "def forward" in source and not re.search(r"gpt|bert|\bt5|llama", source, re.IGNORECASE)


def test_the_tensor_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python -m scripts.tensor_reference"


def test_the_examples_in_the_docs_run():
    for page in (ROOT / "README.md", ROOT / "docs" / "api.md"):
        examples, scope = (
            re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S),
            {},
        )
        exec("\n".join(examples), scope)
        assert scope["trace"].labels[0] == "The"
