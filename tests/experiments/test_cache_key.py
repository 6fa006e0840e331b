"""No change that could move a score leaves the old one in use."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import ssac
from ssac.core.files import bundled
from ssac.core.versions import library_versions
from ssac.datasets import store
from ssac.experiments import code

pytestmark = pytest.mark.usefixtures("no_plots")
KEYS = """
from ssac.datasets.store import Store
from ssac.experiments.code import ImportScanner
print(ImportScanner().code([]).digest, Store(offline=True).checksum("wine"))
"""


def test_the_key_follows_the_source_that_computes_and_the_catalogue(tmp_path):
    shutil.copytree(Path(ssac.__file__).parent, tmp_path / "ssac", ignore=shutil.ignore_patterns("__pycache__"))
    data = bundled("data").relative_to(Path(ssac.__file__).parents[1])  # Inside the package, in a wheel.
    shutil.copytree(bundled("data"), tmp_path / data, dirs_exist_ok=True)

    def key():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", KEYS], cwd=tmp_path, env=environment)

    keys = [key()]
    for name, matters in [("csv_reader.py", True), ("cluster_imputer.py", True), ("plots.py", False)]:
        with next(tmp_path.rglob(name)).open("a") as source:
            source.write("EDITED = True\n")
        keys.append(key())
        assert (keys[-1] != keys[-2]) == matters, name
    catalogue = tmp_path / data / "catalogue.toml"
    catalogue.write_bytes(catalogue.read_bytes().replace(b"[datasets.wine]", b'[datasets.wine]\ndrop = ["hue"]'))
    assert key() != keys[-1]


def test_a_parsed_copy_does_not_outlive_the_code(lab, monkeypatch):
    parsed, parse = [], store._parse
    monkeypatch.setattr(store, "_parse", lambda *arguments: parsed.append(1) or parse(*arguments))
    for digest in ("first", "first", "second"):
        monkeypatch.setattr(store, "code_digest", lambda digest=digest: digest)
        store.Store(offline=True).load("wine")
    assert len(parsed) == 2


def test_the_versions_of_readers_and_of_peers_count(monkeypatch):
    assert library_versions()["pyarrow"] == version("pyarrow")
    assert {"python", "numpy", "openpyxl", "rdata"} <= set(library_versions()) and "rich" not in library_versions()
    monkeypatch.setattr(code, "_versions", lambda top: {top: "1"})
    found = code.ImportScanner().code(["ssac.experiments.peers.Poisson"])
    assert {"graphlearning", "sslearn"} <= set(found.versions) and not found.sources


@pytest.mark.parametrize("name", ["NUMBA_CPU_FEATURES", "NPY_DISABLE_CPU_FEATURES", "OPENBLAS_CORETYPE"])
def test_a_choice_of_instructions_has_fits_of_its_own(lab, monkeypatch, name):
    monkeypatch.delenv(name, raising=False)
    lab.run()
    monkeypatch.setenv(name, "")
    assert " 0 taken from the cache" in lab.run().stderr
    monkeypatch.delenv(name)
    assert "0 fits computed" in lab.run().stderr


def test_a_module_imported_by_a_computed_name_is_in_the_key(lab):
    source = Path("mine/__init__.py")
    computed = "from importlib import import_module\nSIGN = import_module('mine.' + 'sign').SIGN"
    source.write_text(source.read_text().replace("from .sign import SIGN", computed))
    lab.run()
    assert "0 fits computed" in lab.run().stderr
    Path("mine/sign.py").write_text("SIGN = -1\n")
    lab.forget_modules()
    lab.run()
    assert lab.table()["Mine"].item() < 0.2


def test_cached_fits_of_code_that_reads_files_are_pointed_out(lab):
    lab.run()
    assert "--fresh" not in lab.run().stderr
    Path("mine/sign.py").write_text("from pathlib import Path\nSIGN = int(Path('sign.txt').read_text())\n")
    Path("sign.txt").write_text("1")
    assert "--fresh" not in lab.run().stderr
    assert "read by mine/sign.py. If one has changed, pass --fresh" in lab.run().stderr
