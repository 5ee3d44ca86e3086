"""The packages import one way."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import projector_export

ROOT = Path(projector_export.__file__).parent
ORDER = ["core", "sources", "encode", "pca", "analysis", "run", "outputs", "dashboard", "pipeline", "callback", "cli"]
MODULES = {".".join(file.relative_to(ROOT).with_suffix("").parts): file for file in ROOT.rglob("*.py")}


def imports(module, *, late):
    """Our modules that it imports; with `late`, inside functions and for type checking too."""
    tree = ast.parse(MODULES[module].read_text(encoding="utf-8"))
    package = f"projector_export.{module}".rpartition(".")[0]
    for node in ast.walk(tree) if late else tree.body:
        if isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            names = [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
            yield from (name for name in (n.partition("projector_export.")[2] for n in names) if name in MODULES)


def test_only_the_face_stands_beside_the_packages():
    assert {module.partition(".")[0] for module in MODULES} <= {*ORDER, "__init__", "__main__"}


def test_each_package_imports_only_from_its_left():
    def place(module):
        return ORDER.index(module.partition(".")[0])

    edges = [(module, other) for module in MODULES if module[0] != "_" for other in imports(module, late=True)]
    assert len(edges) > 300
    assert [(module, other) for module, other in edges if place(other) > place(module)] == []


def test_no_modules_import_each_other_in_a_cycle():
    graphlib.TopologicalSorter({module: set(imports(module, late=False)) for module in MODULES}).prepare()
