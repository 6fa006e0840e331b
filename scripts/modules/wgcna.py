"""Runs R's WGCNA, and keeps its answers on disk."""

import hashlib
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

SCRIPT = Path(__file__).with_suffix(".R")


@cache
def _session() -> subprocess.Popen:
    """One R process for all tables, since WGCNA takes seconds to load."""
    return subprocess.Popen(["Rscript", str(SCRIPT)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def min_module_size(n_columns: int) -> int:
    """The tutorial's 30 would rule out every module of a narrow table."""
    return int(np.clip(n_columns // 200, 3, 30))


def log_counts(X: np.ndarray) -> np.ndarray:
    """Counts over DESeq's median-of-ratios size factors, logged."""
    logs = np.log1p(X)
    return np.log2(1 + X / np.exp(np.median(logs - logs.mean(axis=0), axis=1, keepdims=True)))


def wgcna(X: np.ndarray, min_size: int, correlation: str = "pearson") -> np.ndarray:
    """Each column's module, and -1 for grey."""
    session = _session()
    with tempfile.TemporaryDirectory() as folder:
        X.astype(float).tofile(path := Path(folder) / "table")
        print(path, *X.shape, min_size, correlation, sep="\t", file=session.stdin, flush=True)
        modules = np.array(session.stdout.readline().split(), dtype=int)
    if len(modules) != X.shape[1]:
        raise RuntimeError("WGCNA failed: see R's message above.")
    return modules


def cached_wgcna(X: np.ndarray, min_size: int, folder: Path, correlation: str = "pearson") -> np.ndarray:
    key = hashlib.sha256(X.round(6).tobytes() + SCRIPT.read_bytes() + f"{X.shape} {min_size} {correlation}".encode())
    path = folder / f"{key.hexdigest()[:20]}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(path, wgcna(X, min_size, correlation))
    return np.load(path)
