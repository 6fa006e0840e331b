"""The cache of vectors saves time, and never changes an answer."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from ssac.encoding.pretrained import cache, open_text_model
from ssac.encoding.pretrained.onnx_backend import OnnxBackend

TEXTS = [f"secret {i}" for i in range(300)]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("SSAC_CACHE", str(tmp_path))
    return tmp_path / "vectors" / f"vectors-{cache.FORMAT_VERSION}.sqlite"


@pytest.fixture
def model(path, tiny_text_model):
    return open_text_model(tiny_text_model)


def encode(model, texts=TEXTS):
    """The bytes of the vectors, and how many texts the cache lacked."""
    totals = [0]
    return model.encode(texts, lambda done, total: totals.append(total)).tobytes(), totals[-1]


def test_a_rerun_gives_the_same_bits_without_importing_the_runtime(model):
    fresh, _ = encode(model)
    script = f"""
import sys
from ssac.encoding.pretrained import open_text_model
sys.stdout.buffer.write(open_text_model({model.name!r}).encode({TEXTS!r}).tobytes())
assert not {{"onnxruntime", "tokenizers", "huggingface_hub"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, check=True).stdout == fresh


def test_the_cache_holds_no_text_and_is_private(model, path):
    encode(model)
    assert b"secret" not in path.read_bytes()
    assert os.name == "nt" or path.parent.stat().st_mode & 0o077 == 0


def test_an_interruption_stops_the_work_and_keeps_the_finished_steps(model, monkeypatch):
    seen, run = [], OnnxBackend.run

    def interrupted(self, text, ids):
        seen.append(text)
        if text == TEXTS[130]:
            raise KeyboardInterrupt
        return run(self, text, ids)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OnnxBackend, "run", interrupted)
        encode(model)
    assert TEXTS[-1] not in seen
    assert encode(model)[1] == len(TEXTS) - 128


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 999, lambda data: data[:20_000], lambda data: data[:16_384].ljust(len(data), b"\xff")],
    ids=["header", "truncated", "pages"],
)
def test_a_damaged_file_is_started_afresh(model, path, damage):
    fresh, _ = encode(model)
    path.write_bytes(damage(path.read_bytes()))
    assert encode(model) == (fresh, len(TEXTS))
    assert encode(model) == (fresh, 0)


def test_a_damaged_value_is_encoded_again(model, path):
    fresh, _ = encode(model)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE vectors SET value = zeroblob(length(value)) WHERE rowid = 50")
    assert encode(model) == (fresh, 1)
    assert encode(model) == (fresh, 0)


def test_an_unwritable_cache_only_costs_time(model, path, monkeypatch):
    fresh, _ = encode(model)
    monkeypatch.setenv("SSAC_CACHE", str(path))  # Not even root can make a folder inside a file.
    assert encode(model) == (fresh, len(TEXTS))


def test_a_full_disk_only_costs_time(model, path, monkeypatch):
    fresh, _ = encode(model)
    path.unlink()
    monkeypatch.setattr(cache, "_SETUP", cache._SETUP + "PRAGMA max_page_count = 5;")
    assert encode(model) == (fresh, len(TEXTS))
    again, n_lacking = encode(model)
    assert again == fresh
    assert 0 < n_lacking < len(TEXTS)


def test_the_oldest_vectors_make_room(model, path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 200_000)
    texts = [str(i) for i in range(3000)]
    encode(model, texts)
    assert path.stat().st_size < 300_000
    assert encode(model, texts[-100:])[1] == 0
    assert encode(model, texts[:100])[1] == 100


def test_concurrent_runs_share_one_new_cache(model, path):
    fresh, _ = encode(model)
    path.unlink()
    with ThreadPoolExecutor(4) as pool:
        assert {vectors for vectors, _ in pool.map(encode, [model] * 4)} == {fresh}
    assert encode(model) == (fresh, 0)


def test_another_runtime_does_not_get_these_vectors(model, monkeypatch):
    encode(model)
    monkeypatch.setattr("ssac.encoding.pretrained.onnx_backend.onnx_runtime", lambda: "onnxruntime 99")
    assert encode(open_text_model(model.name))[1] == len(TEXTS)


def test_numbers_beyond_float16_stay_finite(model, monkeypatch):
    huge = np.full((3, model.width), 1e9, np.float32)
    monkeypatch.setattr(OnnxBackend, "run", lambda *args: (huge[0], huge))
    assert np.isfinite(model.encode(["cat"])).all()
