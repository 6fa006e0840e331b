"""A name in a traceback or a search leads to one place."""

import ast
from collections import defaultdict
from pathlib import Path

import ssac


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for path in Path(ssac.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(f"{path}:{node.lineno}")
    assert "NaiveBayes" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
