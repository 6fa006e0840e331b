"""Writes a result folder whole or not at all, and never loses another experiment's results."""

import os
import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from ssac.core.errors import SsacError

FORMAT_VERSION = 1
RECORD = "config.yaml"
# These change no score, so a folder that differs only in them is the same experiment.
_PROSE = ("title", "notes", "control", "margin", "reproduce", "record")


def check_folder(folder: Path) -> None:
    """Refuse, before any work, a place that cannot be written or that holds something else."""
    with _lock(folder):
        _recover(folder)
        read_record(folder)


def record_text(config: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(config), sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def write_folder(
    folder: Path, files: Mapping[str, str | bytes], config: Mapping[str, Any], keep_earlier: bool = True
) -> Path | None:
    """Write the files and the record. If earlier results of another kind were moved aside, say where to."""
    record = config["record"] | {"files": sorted(files)}
    files = {**files, RECORD: record_text({**config, "record": record})}
    new, old = _scratch(folder, "new"), _scratch(folder, "old")
    with _lock(folder):
        _recover(folder)
        earlier = read_record(folder)
        try:
            _stage(new, files, folder, earlier)
            differs = earlier is not None and keep_earlier and not _supersedes(config, earlier)
            aside = _free_name(folder) if differs else None
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
            if aside:
                old.rename(aside)
        except OSError as error:
            raise SsacError(f"{folder}: {error.strerror or error}. Mend that and rerun; the fits are cached.") from None
        finally:
            _recover(folder, keep_old=False)
    return aside


def _stage(new: Path, files: Mapping[str, str | bytes], folder: Path, earlier: dict[str, Any] | None) -> None:
    """Fill `new` with the files, and with whatever the user added to the earlier folder."""
    if earlier:
        ours = {RECORD, *earlier["record"]["files"]}
        shutil.copytree(folder, new, symlinks=True, ignore=lambda at, _: ours if Path(at) == folder else ())
    new.mkdir(exist_ok=True)
    for name, content in files.items():
        if os.path.lexists(theirs := new / name):  # The user's own, under a name that the earlier results did not use.
            theirs.rename(_free_name(theirs.with_suffix(""), theirs.suffix))
        (new / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def _recover(folder: Path, keep_old: bool = True) -> None:
    """Clear up after a write that ended at any point."""
    shutil.rmtree(_scratch(folder, "new"), ignore_errors=True)
    old = _scratch(folder, "old")
    if old.exists() and not folder.exists():
        old.rename(folder)
    elif old.exists() and keep_old:
        old.rename(_free_name(folder))
    shutil.rmtree(old, ignore_errors=True)


def read_record(folder: Path) -> dict[str, Any] | None:
    """The record of the results that are there, if any."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return None
    try:
        config = yaml.safe_load((folder / RECORD).read_bytes())
        version = config["record"]["format"]
        if version <= FORMAT_VERSION and {"files", "data", "incomplete"} <= config["record"].keys():
            return config
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        version = 0
    fault = "was written by a newer ssac" if version > FORMAT_VERSION else "is not a result folder"
    raise SsacError(f"{folder} exists and {fault}. Move it, or choose another --out or `name`.")


def _supersedes(config: Mapping[str, Any], earlier: Mapping[str, Any]) -> bool:
    """Whether this is the same experiment, on the same data."""
    asked, asked_before = ({k: v for k, v in c.items() if k not in _PROSE} for c in (config, earlier))
    record, before = config["record"], earlier["record"]
    same_data = all(record["data"].get(name) == facts for name, facts in before["data"].items())
    return asked == asked_before and same_data


def _lock(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.parent / ".ssac.lock")


def _scratch(folder: Path, role: str) -> Path:
    return folder.with_name(f".{folder.name}.{role}")


def _free_name(stem: Path, suffix: str = "") -> Path:
    return next(path for n in count(1) if not (path := stem.with_name(f"{stem.name}~{n}{suffix}")).exists())
