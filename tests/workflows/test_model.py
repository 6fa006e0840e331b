import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ssac.core.errors import SsacError
from ssac.learning.few_label.model_file import read_model_file

FIXTURES = Path(__file__).with_name("version-1")


@pytest.fixture
def model(ssac, measurements):
    measurements.to_csv("in.csv", index=False)
    ssac("label in.csv --target label -o out.csv --save-model model")
    return Path("model")


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in (members | {name: change(members[name])}).items():
            archive.writestr(member, content)


def header_with(**changes):
    return lambda content: json.dumps(json.loads(content) | changes)


@pytest.mark.parametrize("name", ["mixed", "genes", "screening"])
def test_a_model_of_version_1_still_predicts_the_same(ssac, name):
    """These files are never to be made again: they stand for what users have stored."""
    stored = FIXTURES / f"{name}.csv"
    ssac("predict", FIXTURES / f"{name}.ssac", stored, "-o", "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv").drop(columns="novel"), pd.read_csv(stored), atol=1e-5)


def test_the_same_input_gives_the_same_file(ssac, model):
    ssac("label in.csv --target label -o out.csv --force --save-model again")
    assert Path("again").read_bytes() == model.read_bytes()


@pytest.mark.parametrize("name", ["version-3/novel", "version-3/screening", "version-4/modules"])
def test_a_later_model_still_predicts_the_same(ssac, name):
    """Nor are these to be made again."""
    stored = FIXTURES.parent / f"{name}.csv"
    ssac("predict", stored.with_suffix(".ssac"), stored, "-o", "out.csv")
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), pd.read_csv(stored), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "label", "first", "weight", "n_clusters"),
    [
        ("version-1/genes", "normal", "G47", 0.08, 128),
        ("version-1/mixed", "high", "d", 0.4311, 5),
        ("version-1/screening", "exclude", "kind", 0.4252, 0),
        ("version-2/messages", "animals", "fish", 0.3103, 3),
        ("version-3/novel", "x", "c", 0.6649, 3),
        ("version-3/screening", "exclude", "renal", 0.2482, 0),
    ],
)
def test_a_model_from_before_modules_keeps_the_drivers_that_it_had(name, label, first, weight, n_clusters):
    model = read_model_file(FIXTURES.parent / f"{name}.ssac").classifier
    driver = model.drivers(1)[0]
    assert (driver.label, driver.names[0], round(driver.weight, 4)) == (label, first, weight)
    assert model.clusters_.max() + 1 == n_clusters


def test_a_stored_model_keeps_its_modules():
    model = read_model_file(FIXTURES.parent / "version-4/modules.ssac").classifier
    assert model.clusters_.tolist() == [1, 1, 1, 1, 0, 0, 0, -1, -1]
    assert [sorted(driver.names) for driver in model.drivers(1)] == [["e", "f", "g"]] * 2


def test_a_newer_model_asks_for_an_upgrade(ssac, model):
    rewrite(model, "model.json", header_with(version=5))
    assert "version 5, newer than 4. Upgrade ssac." in ssac.refuses("predict model in.csv -o new.csv")


def test_an_unknown_kind_of_model_asks_for_an_upgrade(ssac, model):
    rewrite(model, "model.json", header_with(format="ssac forecaster"))
    assert "a kind of model that this version does not know" in ssac.refuses("predict model in.csv -o new.csv")


@pytest.mark.parametrize("changes", [{"version": 1}, {"encoding": 2}, {"encoding": {}}, {"version": "1"}])
def test_a_header_that_does_not_fit_is_damage(model, changes):
    rewrite(model, "model.json", header_with(**changes))
    with pytest.raises(SsacError, match="damaged"):
        read_model_file(model)


def test_a_cut_or_changed_file_is_refused_or_unharmed(model):
    whole, rng = model.read_bytes(), np.random.default_rng(0)
    for place in rng.choice(len(whole), 60):
        model.write_bytes(whole[:place])
        with pytest.raises(SsacError):
            read_model_file(model)
        model.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            loaded = read_model_file(model)
        except SsacError:
            continue
        assert loaded.to_bytes() == whole


@pytest.mark.parametrize("method", [12, 14, 93], ids=["bzip2", "LZMA", "Zstandard"])
def test_a_changed_method_of_compression_is_damage(model, method):
    whole = bytearray(model.read_bytes())
    whole[whole.rindex(b"PK\x01\x02") + 10] = method
    model.write_bytes(whole)
    with pytest.raises(SsacError, match="damaged"):
        read_model_file(model)


def test_pickled_objects_are_not_loaded(model):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    np.save(pickled := io.BytesIO(), np.array([Toucher()]), allow_pickle=True)
    rewrite(model, "classifier/scale.lows.npy", lambda _: pickled.getvalue())
    with pytest.raises(SsacError, match="damaged"):
        read_model_file(model)
    assert not Path("ran").exists()


def test_a_table_in_the_models_place_is_named(ssac, model):
    assert "in.csv: it is not an ssac model" in ssac.refuses("predict in.csv model -o new.csv")
